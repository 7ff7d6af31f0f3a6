#pragma once

#include <lacuna/graph/graph.h>

namespace lacuna {

/// What a sum runs over.
enum class Over {
  all,      ///< Gives [1, 1].
  rows,     ///< Gives one row.
  columns,  ///< Gives one column.
};

/// Absence: a cell is present if the sum that it goes into is.
Node sum(Node x, Over over = Over::all);

/// The sum divided by the number of cells in it, masked or not; 0 if there are none. To divide by a
/// number of labels, give the loss a `Graph::labels` input.
Node mean(Node x, Over over = Over::all);

}  // namespace lacuna
