#include <lacuna/graph/ops/row_sums.h>

namespace lacuna {

void RowSums::reset(ConstMatrixView source, Executor& executor) {
  source_ = source;
  units_.clear();
  terms_.clear();
  source_norms_.resize(source.rows);
  executor.for_ranges(source.rows, source.cols / 4, [&](Index begin, Index end, Worker& worker) {
    for (Index r = begin; r < end; ++r) {
      source_norms_[r] = worker.kernels().dot(source.row(r), source.row(r), source.cols);
    }
  });
}

void RowSums::add_sum(Index unit, RowSelection terms) {
  units_.push_back(static_cast<Id>(unit));
  terms_.push_back(terms);
}

void RowSums::add_stored(Index unit, const float* values) { add_sum(unit, {nullptr, values}); }

const float* RowSums::row(Index k, float* scratch, const Kernels& kernels) const {
  if (terms_[k].rows == nullptr) return terms_[k].weights;
  kernels.combine_rows(source_, terms_[k], scratch, false);
  return scratch;
}

float RowSums::squared_norm(Index k, Index width, float* scratch, const Kernels& kernels) const {
  // Most rare features and tasks occur in one row of a batch.
  const RowSelection& terms = terms_[k];
  if (terms.count == 1) return terms.weights[0] * terms.weights[0] * source_norms_[terms.rows[0]];
  return GradientRows::squared_norm(k, width, scratch, kernels);
}

}  // namespace lacuna
