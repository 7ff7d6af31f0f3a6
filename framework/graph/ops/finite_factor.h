#pragma once

#include <lacuna/core/matrix.h>
#include <lacuna/graph/presence.h>

namespace lacuna {

/// The rows, or the columns, of a matrix.
enum class Lines { rows, columns };

/// Readies one factor of a product for the backward pass, in which its lines that fed only absent
/// outputs are multiplied by 0. If they hold NaN or infinity, the result is a copy in `spare` with
/// zeros there; otherwise it is `factor`. Line k of `factor` fed line k of the output.
ConstMatrixView finite_factor(ConstMatrixView factor, Lines lines, const Presence& output,
                              Lines output_lines, Matrix& spare);

}  // namespace lacuna
