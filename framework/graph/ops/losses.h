#pragma once

#include <lacuna/graph/graph.h>

#include <string_view>

// Losses for graphs built by hand. The target of each is one of two kinds.
//
// A dense node gives one loss for each cell or row, to `select` from and `sum`.
//
// A `Graph::labels` input gives one loss for each observed label, already weighted and divided by
// the batch's Reduction, ready for `Graph::minimize`. The outputs are then [batch, tasks], or come
// from `task_outputs`, and those without a label are absent.
namespace lacuna {

/// (prediction - target)². Absence passes through cell by cell.
Node squared_error(Node prediction, Node target);

/// The cross-entropy of sigmoid(logits) against targets from 0 to 1. Absence passes through cell by
/// cell.
Node binary_cross_entropy(Node logits, Node target);

/// The cross-entropy of each row's softmax, as one column. The target is a column of class indices,
/// or a row of probabilities for each row; it takes no gradient. With labels, the logits are
/// [batch, tasks x classes]. Absence passes through row by row.
Node softmax_cross_entropy(Node logits, Node target);

/// Throws InputError, with the fix, if `logits` holds the output of a sigmoid or a softmax.
void require_logits(std::string_view op, Node logits);

}  // namespace lacuna
