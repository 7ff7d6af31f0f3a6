#include <lacuna/compute/kernels.h>
#include <lacuna/graph/gradient.h>

#include <fmt/core.h>

#include <algorithm>
#include <functional>

namespace lacuna {

float GradientRows::squared_norm(Index k, Index width, float* scratch,
                                 const Kernels& kernels) const {
  const float* values = row(k, scratch, kernels);
  return width == 1 ? *values * *values : kernels.dot(values, values, width);
}

const float* ChosenUnits::row(Index k, float* scratch, const Kernels&) const {
  const ConstMatrixView values = layout.unit(matrix, present[k]);
  if (layout.contiguous()) return values.data;
  copy(values, {scratch, values.rows, 1});
  return scratch;
}

Gradient Gradient::dense(ConstMatrixView values) {
  if (values.stride != values.cols) throw InputError("a dense gradient must be contiguous");
  return Gradient(values);
}

Gradient Gradient::rows(const GradientRows& rows, UnitLayout layout, Absence others) {
  const std::span<const Id> units = rows.units();
  if (units.empty()) return absent(others);
  if (units.front() < 0 || units.back() >= layout.count() ||
      std::ranges::adjacent_find(units, std::greater_equal()) != units.end()) {
    throw InputError(fmt::format("a gradient's units must ascend, without repeats, from 0 to {}",
                                 layout.count() - 1));
  }
  return Gradient(Rows{&rows, layout, others});
}

const Absence& Gradient::absence() const {
  if (is_dense()) throw Error("this gradient is present, so it has no reason to be absent");
  return is_absent() ? std::get<Absence>(state_) : std::get<Rows>(state_).others;
}

void Gradient::require_present() const {
  if (is_absent()) throw AbsentGradient(absence());
}

UnitLayout Gradient::layout() const {
  require_present();
  if (is_rows()) return std::get<Rows>(state_).layout;
  return {dense_values().rows, dense_values().cols};
}

ConstMatrixView Gradient::dense_values() const {
  require_present();
  if (!is_dense()) throw Error("this gradient has some rows only; use row_values or to_matrix");
  return std::get<ConstMatrixView>(state_);
}

const GradientRows& Gradient::row_values() const {
  require_present();
  if (!is_rows()) throw Error("this gradient is dense; use dense_values or to_matrix");
  return *std::get<Rows>(state_).source;
}

bool Gradient::has(Index row, Index col) const {
  if (is_absent()) return false;
  const UnitLayout shape = layout();
  if (row < 0 || row >= shape.rows || col < 0 || col >= shape.cols) {
    throw InputError(
        fmt::format("a [{}, {}] gradient has no cell ({}, {})", shape.rows, shape.cols, row, col));
  }
  return is_dense() || std::ranges::binary_search(row_values().units(), shape.unit_of(row, col));
}

float Gradient::at(Index row, Index col) const {
  if (!has(row, col)) throw AbsentGradient(absence());
  if (is_dense()) return scale_ * dense_values()(row, col);
  const UnitLayout shape = layout();
  const std::span<const Id> units = row_values().units();
  const Index k = std::ranges::lower_bound(units, shape.unit_of(row, col)) - units.begin();
  std::vector<float> scratch(shape.width());
  const float* values = row_values().row(k, scratch.data(), kernels_for(best_isa()));
  return scale_ * values[shape.offset_of(row, col)];
}

Matrix Gradient::to_matrix(float filler) const {
  const UnitLayout shape = layout();
  Matrix result(shape.rows, shape.cols);
  const auto put = [&](Index unit, const float* values) {
    const MatrixView target = shape.unit(result.data(), unit);
    for (Index i = 0; i < target.rows; ++i) target(i, 0) = scale_ * values[i];
  };
  if (is_dense()) {
    put(0, dense_values().data);
    return result;
  }
  fill(result, filler);
  const Kernels& kernels = kernels_for(best_isa());
  std::vector<float> scratch(shape.width());
  const std::span<const Id> units = row_values().units();
  for (Index k = 0; k < std::ssize(units); ++k) {
    put(units[k], row_values().row(k, scratch.data(), kernels));
  }
  return result;
}

}  // namespace lacuna
