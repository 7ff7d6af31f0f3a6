#include <lacuna/core/error.h>
#include <lacuna/data/dataset.h>

#include <fmt/core.h>

#include <cmath>

namespace lacuna {
namespace {

template <class Observed>
Labels collect_observed(ConstMatrixView values, const Observed& observed) {
  Labels labels;
  labels.cells.cols = values.cols;
  for (Index row = 0; row < values.rows; ++row) {
    for (Index task = 0; task < values.cols; ++task) {
      if (observed(row, task) && !std::isnan(values(row, task))) {
        labels.cells.push(task, values(row, task));
      }
    }
    labels.cells.end_row();
  }
  return labels;
}

}  // namespace

Labels Labels::from_dense(ConstMatrixView values) {
  return collect_observed(values, [](Index, Index) { return true; });
}

Labels Labels::from_masked(ConstMatrixView values, ConstMatrixView mask) {
  if (values.rows != mask.rows || values.cols != mask.cols) {
    throw InputError(fmt::format("the labels are [{}, {}] but their mask is [{}, {}]", values.rows,
                                 values.cols, mask.rows, mask.cols));
  }
  return collect_observed(values, [&](Index row, Index task) { return mask(row, task) != 0; });
}

}  // namespace lacuna
