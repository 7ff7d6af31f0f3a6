#pragma once

#include <lacuna/core/index.h>

#include <vector>

namespace lacuna {

/// Compressed sparse rows. Within a row, columns ascend and do not repeat. A stored zero stays
/// stored: in a label matrix it is an observation.
struct SparseMatrix {
  Index cols = 0;
  std::vector<Index> starts{0};  ///< Row r holds the entries from starts[r] up to starts[r + 1].
  std::vector<Id> columns;
  std::vector<float> values;

  Index rows() const { return std::ssize(starts) - 1; }
  Index entries() const { return std::ssize(columns); }
  Index row_size(Index row) const { return starts[row + 1] - starts[row]; }

  /// Adds an entry to the row that the next `end_row` closes.
  void push(Index column, float value) {
    columns.push_back(static_cast<Id>(column));
    values.push_back(value);
  }
  void end_row() { starts.push_back(entries()); }

  /// Removes all rows and keeps the storage.
  void clear() {
    starts.assign(1, 0);
    columns.clear();
    values.clear();
  }

  /// Throws InputError unless the arrays describe a matrix as above.
  void validate() const;

  bool operator==(const SparseMatrix&) const = default;
};

}  // namespace lacuna
