#include <lacuna/report/sampling.h>

#include <algorithm>

namespace lacuna {
namespace {

// Of `most` values from a rows gradient, how many to take from each unit. Computing a unit's row
// costs the same however few of its values are read, so the units are few.
Index values_per_unit(Index most, Index units, Index width) {
  constexpr Index kUnits = 16;
  return std::clamp<Index>(most / std::clamp<Index>(units, 1, kUnits), 1, width);
}

std::vector<Id> evenly_spaced(Index count, Index most) {
  std::vector<Id> places(std::min(count, most));
  for (Index i = 0; i < std::ssize(places); ++i) {
    places[i] = static_cast<Id>(i * count / std::ssize(places));
  }
  return places;
}

}  // namespace

void sample_gradient(const Gradient& gradient, Index most, Random draws, const Kernels& kernels,
                     Matrix& scratch, std::vector<float>& values) {
  if (gradient.is_absent()) return;
  const auto take = [&](const float* source, Index size, Index count, Random stream) {
    for_sample(size, count, stream,
               [&](Index i) { values.push_back(source[i] * gradient.scale()); });
  };
  if (gradient.is_dense()) {
    return take(gradient.dense_values().data, gradient.layout().size(), most, draws);
  }
  const GradientRows& rows = gradient.row_values();
  const Index width = gradient.layout().width();
  const Index each = values_per_unit(most, std::ssize(rows.units()), width);
  scratch.resize(1, width);
  for_sample(std::ssize(rows.units()), most / each, draws, [&](Index k) {
    take(rows.row(k, scratch.data(), kernels), width, each, draws.fork(k));
  });
}

void UpdateProbe::watch(const Parameter& parameter, const Gradient& gradient, Index most,
                        Random draws) {
  const ConstMatrixView weights = parameter.values();
  if (gradient.is_dense()) {
    return for_sample(weights.size(), most, draws, [&](Index i) { watch(weights.data[i]); });
  }
  const UnitLayout layout = gradient.layout();
  const std::span<const Id> units = gradient.row_values().units();
  const Index each = values_per_unit(most, std::ssize(units), layout.width());
  for_sample(std::ssize(units), most / each, draws, [&](Index k) {
    const ConstMatrixView unit = layout.unit(weights.data, units[k]);
    for_sample(unit.rows, each, draws.fork(k), [&](Index i) { watch(unit(i, 0)); });
  });
}

double UpdateProbe::change(Index first, Index count) const {
  RootMeanSquare size;
  for (const Cell& cell : std::span(cells_).subspan(first, count)) {
    size.add(*cell.weight - cell.before);
  }
  return size.value();
}

StartingWeights::StartingWeights(const Parameter& parameter, Coverage coverage)
    : parameter_(&parameter) {
  constexpr Index kCells = 1 << 15;
  constexpr Index kTypicalColumns = 64;
  constexpr Index kFewestColumns = 8;
  const ConstMatrixView values = parameter.values();
  const Index most_rows = kCells / std::clamp<Index>(values.cols, 1, kTypicalColumns);
  rows_ = evenly_spaced(values.rows, coverage.every_row ? values.rows : most_rows);
  const Index most_cols = std::max(kFewestColumns, kCells / std::max<Index>(std::ssize(rows_), 1));
  cols_ = evenly_spaced(values.cols, coverage.every_column ? values.cols : most_cols);
  start_ = Matrix(std::ssize(rows_), std::ssize(cols_));
}

void StartingWeights::remember() {
  for (Index row = 0; row < rows(); ++row) {
    for (Index col = 0; col < cols(); ++col) start_(row, col) = now(row, col);
  }
}

double StartingWeights::moved(Index first_row, Index rows) const {
  RootMeanSquare size;
  for (Index row = first_row; row < first_row + rows; ++row) {
    for (Index col = 0; col < cols(); ++col) size.add(change(row, col));
  }
  return size.value();
}

}  // namespace lacuna
