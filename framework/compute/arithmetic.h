#pragma once

#include <lacuna/compute/executor.h>

namespace lacuna {

/// target = factor * source, or added to `target`.
void scale_into(Isa isa, float* target, const float* source, float factor, Index size,
                bool accumulate);

/// The same for two matrices of one shape, in parallel.
void scale_into(Executor& executor, MatrixView target, ConstMatrixView source, float factor,
                bool accumulate);

/// out = the sum of the rows of `source`, or added to `out`; in parallel.
void sum_rows(Executor& executor, ConstMatrixView source, float* out, bool accumulate);

}  // namespace lacuna
