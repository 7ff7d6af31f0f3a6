#pragma once

#include <lacuna/compute/kernels.h>
#include <lacuna/core/index_set.h>
#include <lacuna/core/sparse_matrix.h>

#include <span>
#include <utility>
#include <vector>

namespace lacuna {

/// A batch's sparse matrix regrouped by column. Building it costs what its entries cost, however
/// many columns are empty.
class ColumnIndex {
 public:
  /// Indexes the entries for which `keep(row, entry)` holds.
  template <class Keep>
  void build(const SparseMatrix& matrix, const Keep& keep) {
    used_.reset(matrix.cols);
    cursors_.resize(matrix.cols);
    for_each_entry(matrix, keep, [&](Index, Index, Id column) {
      if (cursors_[column]++ == 0) used_.insert(column);
    });
    starts_.assign(1, 0);
    for (const Id column : columns()) {
      starts_.push_back(starts_.back() + std::exchange(cursors_[column], starts_.back()));
    }
    rows_.resize(starts_.back());
    entries_.resize(starts_.back());
    for_each_entry(matrix, keep, [&](Index row, Index entry, Id column) {
      const Id place = cursors_[column]++;
      rows_[place] = static_cast<Id>(row);
      entries_[place] = static_cast<Id>(entry);
    });
    for (const Id column : columns()) cursors_[column] = 0;
  }

  /// The columns that have entries, ascending. The k-th has the places from `start(k)` on.
  std::span<const Id> columns() const { return used_.members(); }
  Index column_count() const { return std::ssize(starts_) - 1; }
  Index start(Index k) const { return starts_[k]; }
  Index count(Index k) const { return starts_[k + 1] - starts_[k]; }

  Index size() const { return starts_.back(); }
  /// For each place, its row and its position among the matrix's entries.
  std::span<const Id> rows() const { return rows_; }
  std::span<const Id> entries() const { return entries_; }

  /// The k-th column's rows, weighted by `values`, which has one for each place.
  RowSelection select(Index k, const float* values) const {
    return {rows_.data() + start(k), values + start(k), count(k)};
  }

 private:
  template <class Keep, class Visit>
  static void for_each_entry(const SparseMatrix& matrix, const Keep& keep, const Visit& visit) {
    for (Index row = 0; row < matrix.rows(); ++row) {
      const Index end = matrix.starts[row + 1];
      for (Index entry = matrix.starts[row]; entry < end; ++entry) {
        if (keep(row, entry)) visit(row, entry, matrix.columns[entry]);
      }
    }
  }

  IndexSet used_;
  std::vector<Id> cursors_;  // all zero between builds
  std::vector<Id> starts_{0};
  std::vector<Id> rows_;
  std::vector<Id> entries_;
};

}  // namespace lacuna
