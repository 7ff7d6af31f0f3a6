#pragma once

#include <lacuna/compute/executor.h>
#include <lacuna/compute/kernels.h>
#include <lacuna/graph/gradient.h>

#include <vector>

namespace lacuna {

/// Gradient rows that are short weighted sums of the rows of one matrix, as those of a sparse layer
/// and of a sparsely labelled head are. That matrix is in cache, so computing a row whenever it is
/// read costs less than storing it would. Rows that come from a dense product can be mixed in.
class RowSums final : public GradientRows {
 public:
  /// Starts again with no rows. What is added is borrowed, and must come in ascending order.
  void reset(ConstMatrixView source, Executor& executor);
  void add_sum(Index unit, RowSelection terms);
  void add_stored(Index unit, const float* values);

  std::span<const Id> units() const override { return units_; }
  const float* row(Index k, float* scratch, const Kernels& kernels) const override;
  float squared_norm(Index k, Index width, float* scratch, const Kernels& kernels) const override;

 private:
  ConstMatrixView source_;
  std::vector<float> source_norms_;  // squared, of each row
  std::vector<Id> units_;
  std::vector<RowSelection> terms_;  // without rows, the weights are the stored values
};

}  // namespace lacuna
