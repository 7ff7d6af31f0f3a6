#pragma once

#include <cstddef>
#include <cstdint>

namespace lacuna {

/// A size or position. Signed, like Eigen's.
using Index = std::ptrdiff_t;

/// A stored position: a column of a sparse matrix, a task, a row of a batch.
using Id = std::int32_t;

constexpr Index ceil_div(Index value, Index divisor) { return (value + divisor - 1) / divisor; }
constexpr Index round_up(Index value, Index step) { return ceil_div(value, step) * step; }

}  // namespace lacuna
