#pragma once

#include <lacuna/io/matrix_file.h>

namespace lacuna::matrix_io {

/// How to put a file's entries in order, and to speak of them.
struct EntryRules {
  std::string name;
  Repeats repeats = Repeats::sum;
  Index base = 0;  ///< What the file calls its first row and column.
};

/// Sorts each row by column and merges the repeats. Row 0 is the file's row `first_row`.
void make_canonical(SparseMatrix& matrix, const EntryRules& rules, Index first_row = 0);

/// Entries in any order, all within the shape.
struct SparseEntries {
  std::vector<Id> rows;
  std::vector<Id> columns;
  std::vector<float> values;

  /// Throws InputError if they, and the matrix made of them, would not fit in memory.
  void reserve(Index row_count, Index entries, const std::string& name);
  void push(Index row, Index column, float value);
  MatrixData assemble(std::vector<Index> shape, const EntryRules& rules) const;
};

/// Throws InputError if so large a SparseMatrix would not fit in memory.
void require_sparse_memory(Index rows, Index entries, const std::string& name);

}  // namespace lacuna::matrix_io
