#pragma once

#include <lacuna/graph/graph.h>

#include <vector>

namespace lacuna {

/// The embeddings of several categorical columns, side by side. `one_hot` is a sparse input in
/// which column c has the categories from starts[c] up to starts[c + 1], and `table` has a row for
/// each category. A column gives the sum of its stored categories' rows, each times its value.
///
/// Absence starts here: a category that no present row has is "no feature".
Node embed(Node one_hot, Node table, std::vector<Index> starts);

}  // namespace lacuna
