#include <lacuna/compute/kernels.h>
#include <lacuna/graph/ops/broadcast.h>
#include <lacuna/graph/ops/loops.h>

#include <numeric>

namespace lacuna {

Shape Broadcast::common_shape(std::string_view op, Node a, Node b) {
  require_dense(op, {a, b});
  const auto is_one_row = [](Node node) { return node.shape().has_rows_of({1, 1}); };
  const bool rows_fit = a.shape().has_rows_of(b.shape()) || is_one_row(a) || is_one_row(b);
  const bool cols_fit = a.cols() == b.cols() || a.cols() == 1 || b.cols() == 1;
  if (!rows_fit || !cols_fit) {
    fail_shapes(op, "rows and columns must each be the same, or 1 on one side", {a, b});
  }
  return (is_one_row(a) ? b : a).shape().with_cols(std::max(a.cols(), b.cols()));
}

void Broadcast::route(const Presence& large, Presence& small) const {
  if (down_ && across_) {
    small.add_all();
  } else if (down_) {
    small.add_columns_of(large);
  } else if (across_) {
    small.add_rows_of(large);
  } else {
    small.add(large);
  }
}

ConstMatrixView Broadcast::expand(ConstMatrixView small, Index rows, Index cols) {
  if (across_) {
    expanded_.resize(small.rows, cols);
    for (Index r = 0; r < small.rows; ++r) std::fill_n(expanded_.row(r), cols, small(r, 0));
    small = expanded_;
  }
  return {small.data, rows, cols, down_ ? 0 : small.stride};
}

void Broadcast::fold(Executor& executor, ConstMatrixView large, GradientTarget small) {
  if (!repeats()) return scale_into(executor, small.values, large, 1, small.accumulate);
  if (!across_) return sum_rows(executor, large, small.values.data, small.accumulate);
  row_sums_.resize(large.rows, 1);
  for_each_row(executor, large.rows, large.cols, [&](Index row, Worker& worker) {
    row_sums_(row, 0) = worker.kernels().sum(large.row(row), large.cols);
  });
  if (!down_) return scale_into(executor, small.values, row_sums_, 1, small.accumulate);
  const std::span<const float> sums = row_sums_.values();
  const double before = small.accumulate ? small.values(0, 0) : 0.0;
  small.values(0, 0) = static_cast<float>(std::accumulate(sums.begin(), sums.end(), before));
}

}  // namespace lacuna
