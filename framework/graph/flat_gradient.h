#pragma once

#include <lacuna/graph/gradient.h>
#include <lacuna/graph/parameter.h>

#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace lacuna {

/// The gradients of many parameters end to end, each in row-major order.
struct FlatGradient {
  /// A stretch of one parameter's values that is all present, or all absent.
  struct Stretch {
    std::string parameter;
    Index first = 0;  ///< In `values`.
    Index size = 0;
    std::optional<Reason> absent;
  };

  std::vector<float> values;
  std::vector<Stretch> stretches;  ///< In order; together they cover `values`.
};

/// Copies a gradient for each parameter into one vector, with `filler` in the absent stretches.
FlatGradient flatten(std::span<Parameter* const> parameters, std::span<const Gradient> gradients,
                     float filler = std::numeric_limits<float>::quiet_NaN());

}  // namespace lacuna
