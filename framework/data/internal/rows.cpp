#include <lacuna/data/internal/rows.h>
#include <lacuna/data/internal/sheet.h>

#include <algorithm>
#include <numeric>

namespace lacuna::data {
namespace {

bool is_every_row(std::span<const Index> rows, Index count) {
  Index expected = 0;
  return std::ssize(rows) == count &&
         std::ranges::all_of(rows, [&](Index row) { return row == expected++; });
}

// The listed rows' part of something that has a value for each entry of `matrix`, or none at all.
template <class T>
std::vector<T> entries_of_rows(const std::vector<T>& values, const SparseMatrix& matrix,
                               std::span<const Index> rows) {
  std::vector<T> kept;
  if (values.empty()) return kept;
  Index count = 0;
  for (const Index row : rows) count += row == kNoRow ? 0 : matrix.row_size(row);
  kept.reserve(count);
  for (const Index row : rows) {
    if (row == kNoRow) continue;
    kept.insert(kept.end(), values.begin() + matrix.starts[row],
                values.begin() + matrix.starts[row + 1]);
  }
  return kept;
}

}  // namespace

std::vector<Index> row_range(Index first, Index count) {
  std::vector<Index> rows(count);
  std::iota(rows.begin(), rows.end(), first);
  return rows;
}

SparseMatrix copy_rows(const SparseMatrix& matrix, std::span<const Index> rows) {
  SparseMatrix kept{.cols = matrix.cols,
                    .columns = entries_of_rows(matrix.columns, matrix, rows),
                    .values = entries_of_rows(matrix.values, matrix, rows)};
  for (const Index row : rows) {
    kept.starts.push_back(kept.starts.back() + (row == kNoRow ? 0 : matrix.row_size(row)));
  }
  return kept;
}

Matrix copy_rows(ConstMatrixView matrix, std::span<const Index> rows) {
  Matrix kept(std::ssize(rows), matrix.cols);
  for (Index at = 0; at < kept.rows(); ++at) {
    if (rows[at] != kNoRow) std::copy_n(matrix.row(rows[at]), matrix.cols, kept.row(at));
  }
  return kept;
}

SparseMatrix keep_rows(SparseMatrix matrix, std::span<const Index> rows) {
  if (is_every_row(rows, matrix.rows())) return matrix;
  return copy_rows(matrix, rows);
}

Features keep_rows(Features features, std::span<const Index> rows) {
  if (is_every_row(rows, features.rows())) return features;
  Features kept;
  if (features.is_sparse()) {
    kept.values = copy_rows(features.sparse(), rows);
  } else {
    kept.values = SharedMatrix(copy_rows(features.dense(), rows));
  }
  if (!features.lengths.empty()) {
    for (const Index row : rows) kept.lengths.push_back(row == kNoRow ? 1 : features.lengths[row]);
  }
  return kept;
}

Labels keep_rows(Labels labels, std::span<const Index> rows) {
  if (is_every_row(rows, labels.cells.rows())) return labels;
  return {copy_rows(labels.cells, rows), entries_of_rows(labels.weights, labels.cells, rows),
          entries_of_rows(labels.censors, labels.cells, rows)};
}

}  // namespace lacuna::data
