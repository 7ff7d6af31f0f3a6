#include <lacuna/compute/arithmetic.h>
#include <lacuna/graph/gradient_sum.h>

#include <algorithm>
#include <iterator>
#include <utility>

namespace lacuna {

void GradientSum::clear() {
  absence_ = {};
  is_dense_ = false;
  rows_.present.clear();
}

void GradientSum::add(const Gradient& term, Executor& executor, float factor) {
  if (!term.is_dense() && term.reason() >= absence_.reason) absence_ = term.absence();
  if (term.is_absent()) return;
  const UnitLayout layout = term.layout();
  if (layout.rows != layout_.rows || layout.cols != layout_.cols ||
      (term.is_rows() && layout.units != layout_.units)) {
    throw InputError("gradients of different shapes or units cannot be added");
  }
  if (term.is_dense()) {
    add_dense(term.dense_values(), factor * term.scale(), executor);
  } else {
    add_rows(term.row_values(), factor * term.scale(), executor);
  }
}

Gradient GradientSum::gradient() const {
  return is_dense_ ? Gradient::dense(dense_) : Gradient::rows(rows_, layout_, absence_);
}

void GradientSum::add_dense(ConstMatrixView term, float factor, Executor& executor) {
  const bool accumulate = std::exchange(is_dense_, true);
  dense_.resize(layout_.rows, layout_.cols);
  executor.for_ranges(term.size(), 1, [&](Index begin, Index end, Worker& worker) {
    scale_into(worker.isa(), dense_.data() + begin, term.data + begin, factor, end - begin,
               accumulate);
  });
  if (!accumulate) add_rows(rows_, 1, executor);
}

void GradientSum::add_rows(const GradientRows& term, float factor, Executor& executor) {
  const std::span<const Id> units = term.units();
  const Index width = layout_.width();
  if (!is_dense_) make_room_for(units, executor);
  executor.for_ranges(std::ssize(units), width, [&](Index begin, Index end, Worker& worker) {
    float* scratch = worker.scratch(0, 1, width).data;
    for (Index k = begin; k < end; ++k) {
      const float* values = term.row(k, scratch, worker.kernels());
      const auto place = std::ranges::lower_bound(rows_.present, units[k]) - rows_.present.begin();
      const MatrixView target = is_dense_ ? layout_.unit(dense_.data(), units[k])
                                          : MatrixView{rows_.values.row(place), width, 1};
      if (target.stride == 1) {
        scale_into(worker.isa(), target.data, values, factor, width, true);
      } else {
        for (Index i = 0; i < width; ++i) target(i, 0) += factor * values[i];
      }
    }
  });
}

// Widens the stored rows to the union with `units`; new rows start at zero.
void GradientSum::make_room_for(std::span<const Id> units, Executor& executor) {
  if (std::ranges::includes(rows_.present, units)) return;
  const Index width = layout_.width();
  spare_.present.clear();
  std::ranges::set_union(rows_.present, units, std::back_inserter(spare_.present));
  spare_.values.resize(std::ssize(spare_.present), width);
  executor.for_ranges(std::ssize(spare_.present), width, [&](Index begin, Index end, Worker&) {
    auto old = std::ranges::lower_bound(rows_.present, spare_.present[begin]);
    for (Index k = begin; k < end; ++k) {
      if (old != rows_.present.end() && *old == spare_.present[k]) {
        std::copy_n(rows_.values.row(old++ - rows_.present.begin()), width, spare_.values.row(k));
      } else {
        std::fill_n(spare_.values.row(k), width, 0.0F);
      }
    }
  });
  std::swap(rows_, spare_);
}

}  // namespace lacuna
