#pragma once

#include <lacuna/graph/graph.h>

// The parts of a loss on a `Graph::labels` input. Each has a row for each label in the batch:
//
//     weigh(square(observed(predictions, labels) - label_values(labels)), labels)
namespace lacuna {

/// The cells of `x` that have a label. `x` is [batch, tasks], or [batch, tasks x k] for k outputs
/// to a task, which gives [labels, k].
///
/// Absence starts here: the other cells have "no label". With no label, `x` is not computed.
Node observed(Node x, Node labels);

/// The labels themselves, [labels, 1]. A censored label is an InputError: it is not a value.
Node label_values(Node labels);

/// Each row of `losses` times its label's weight, over the count that the batch's Reduction names.
/// Absence passes through cell by cell.
Node weigh(Node losses, Node labels);

}  // namespace lacuna
