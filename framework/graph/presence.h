#pragma once

#include <lacuna/core/index_set.h>
#include <lacuna/graph/absence.h>

#include <algorithm>
#include <cstdint>
#include <vector>

namespace lacuna {

/// Which cells of a node have a gradient. It follows from masks and the graph alone, so it is known
/// before any value is computed. It only grows, as each use of the node adds its part.
class Presence {
 public:
  /// Makes every cell absent, with no path to a loss.
  void reset(Index rows, Index cols);

  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  bool is_absent() const { return extent_ == Extent::nothing; }
  bool is_full() const { return extent_ == Extent::everything; }
  /// Whether a row can be partly present.
  bool splits_rows() const { return extent_ == Extent::some_cells; }
  /// Why the absent cells are absent.
  Reason reason() const { return reason_; }

  bool has_row(Index row) const { return is_full() || (!is_absent() && row_set_.contains(row)); }
  bool has(Index row, Index col) const {
    return splits_rows() ? cells_[row * cols_ + col] != 0 : has_row(row);
  }

  /// Visits the rows that have a present cell, in order.
  template <class Visit>
  void for_each_row(const Visit& visit) const {
    if (is_full()) {
      for (Index row = 0; row < rows_; ++row) visit(row);
    } else if (!is_absent()) {
      for (const Index row : row_set_.members()) visit(row);
    }
  }
  /// Visits the present cells, in row-major order.
  template <class Visit>
  void for_each_cell(const Visit& visit) const {
    for_each_row([&](Index row) {
      for (Index col = 0; col < cols_; ++col) {
        if (has(row, col)) visit(row, col);
      }
    });
  }
  /// Calls `visit(row, first_col, count)` for each stretch of present cells within a row.
  template <class Visit>
  void for_each_run(const Visit& visit) const {
    for_each_row([&](Index row) {
      if (!splits_rows()) return visit(row, Index{0}, cols_);
      for (Index col = 0; col < cols_; ++col) {
        const Index first = col;
        while (col < cols_ && has(row, col)) ++col;
        if (col > first) visit(row, first, col - first);
      }
    });
  }
  /// The columns that have a present cell, ascending.
  std::span<const Id> columns() const;

  void add_reason(Reason reason) { reason_ = std::max(reason_, reason); }
  void add_all();
  void add_row(Index row);
  void add_cell(Index row, Index col) { add_run(row, col, 1); }
  void add_run(Index row, Index first_col, Index count);
  /// Adds the cells of a presence of the same shape.
  void add(const Presence& other);
  /// Adds, whole, each row that has a present cell in `other`.
  void add_rows_of(const Presence& other);
  /// Adds, whole, each column that has a present cell in `other`.
  void add_columns_of(const Presence& other);
  /// Adds the cells of a presence with as many cells, matched in row-major order.
  void add_reshaped(const Presence& other);

 private:
  enum class Extent { nothing, some_rows, some_cells, everything };

  Extent extent_ = Extent::nothing;
  Reason reason_ = Reason::no_path;
  Index rows_ = 0;
  Index cols_ = 0;
  IndexSet row_set_;
  std::vector<std::uint8_t> cells_;
  mutable IndexSet column_set_;
};

}  // namespace lacuna
