#pragma once

#include <lacuna/core/index.h>

#include <string>

namespace lacuna {

/// The shape of a node. Every node is a matrix; its number of rows may follow the batch.
struct Shape {
  enum class Per {
    graph,  ///< `rows` rows, whatever the batch.
    row,    ///< `rows` rows for each row of the batch.
    label,  ///< `rows` rows for each observed label of one labels input, task by task.
  };

  Index rows = 1;
  Index cols = 1;
  Per per = Per::graph;
  int labels = -1;  ///< The id of that labels input.

  static Shape per_row(Index cols, Index rows = 1) { return {rows, cols, Per::row}; }
  static Shape per_label(int labels, Index cols) { return {1, cols, Per::label, labels}; }

  Shape with_cols(Index new_cols) const { return {rows, new_cols, per, labels}; }
  bool is_fixed() const { return per == Per::graph; }
  bool has_rows_of(const Shape& other) const { return with_cols(other.cols) == other; }

  /// "[4, 100]", "[batch, 8]", "[batch x 3, 4]", "[labels, 1]".
  std::string describe() const;

  bool operator==(const Shape&) const = default;
};

}  // namespace lacuna
