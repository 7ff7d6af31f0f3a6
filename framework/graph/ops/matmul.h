#pragma once

#include <lacuna/graph/graph.h>

namespace lacuna {

struct MatmulOptions {
  bool transpose_a = false;
  bool transpose_b = false;
};

/// The matrix product. Either side may be a parameter, and `a` may be a sparse input.
///
/// Absence: a row of `a` is present if the output's row is, and a column of `b` if the output's
/// column is. So in a head of one column for each task, a task with no label has no gradient.
Node matmul(Node a, Node b, MatmulOptions options = {});

}  // namespace lacuna
