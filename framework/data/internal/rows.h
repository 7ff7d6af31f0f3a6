#pragma once

#include <lacuna/data/dataset.h>

#include <span>
#include <vector>

namespace lacuna::data {

/// `count` numbers from `first` up.
std::vector<Index> row_range(Index first, Index count);

/// The items at `positions`.
template <class T>
std::vector<T> pick(const std::vector<T>& items, std::span<const Index> positions) {
  std::vector<T> picked;
  picked.reserve(positions.size());
  for (const Index position : positions) picked.push_back(items[position]);
  return picked;
}

/// These give the listed rows, with an empty one for each kNoRow. If the list is all the rows in
/// order, nothing is copied.
SparseMatrix keep_rows(SparseMatrix matrix, std::span<const Index> rows);
Features keep_rows(Features features, std::span<const Index> rows);
Labels keep_rows(Labels labels, std::span<const Index> rows);

/// Copies the listed rows.
SparseMatrix copy_rows(const SparseMatrix& matrix, std::span<const Index> rows);
Matrix copy_rows(ConstMatrixView matrix, std::span<const Index> rows);

}  // namespace lacuna::data
