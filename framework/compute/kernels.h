#pragma once

#include <lacuna/compute/isa.h>
#include <lacuna/core/matrix.h>

namespace lacuna {

/// A weighted choice of a matrix's rows: one row of a sparse matrix.
struct RowSelection {
  const Id* rows = nullptr;
  const float* weights = nullptr;
  Index count = 0;
};

/// The kernels that keep sums in registers, for one instruction set. Element-wise formulas go
/// through <lacuna/compute/simd.h> instead.
struct Kernels {
  /// out = Σ weights[k] source[rows[k]], over the `source.cols` columns, or added to `out`.
  void (*combine_rows)(ConstMatrixView source, RowSelection selection, float* out, bool accumulate);
  /// out[k] = source[rows[k]] · vector
  void (*dot_rows)(ConstMatrixView source, const Id* rows, Index count, const float* vector,
                   float* out);
  /// out = Σ source[r], or added to `out`.
  void (*sum_rows)(ConstMatrixView source, float* out, bool accumulate);
  float (*dot)(const float* a, const float* b, Index size);
  float (*sum)(const float* values, Index size);
};

/// Throws InputError if this processor cannot run `isa`.
const Kernels& kernels_for(Isa isa);

}  // namespace lacuna
