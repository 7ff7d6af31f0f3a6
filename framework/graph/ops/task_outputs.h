#pragma once

#include <lacuna/graph/graph.h>
#include <lacuna/graph/ops/activation.h>

#include <vector>

namespace lacuna {

/// One hidden layer of every task's tower. Each parameter has a row for each task.
struct TowerLayer {
  Node weight;  ///< [tasks, inputs x outputs]; a row is a row-major [inputs, outputs] matrix.
  Node bias;    ///< [tasks, outputs]
};

/// The weights of a block of tasks: an optional private tower for each, then a linear output.
struct TaskWeights {
  /// Task t has the outputs from starts[t] up to starts[t + 1]. Empty means one for each task.
  std::vector<Index> starts;
  std::vector<TowerLayer> tower;
  Nonlinearity tower_nonlinearity{Activation::relu};
  Node weight;  ///< [outputs, inputs]
  Node bias;    ///< [outputs, 1]
};

/// The tasks' outputs where they have labels, and nowhere else: a row for each label, as wide as
/// the widest task and padded with zeros. Its cost follows the labels, not the tasks.
///
/// Absence: a task's rows of every parameter are present if the task has a label, and a row of `x`
/// if that row has one.
Node task_outputs(Node x, Node labels, TaskWeights weights);

/// Every task's outputs for every row, [batch, outputs]. It is for prediction, and passes no
/// gradient back.
Node all_task_outputs(Node x, TaskWeights weights);

}  // namespace lacuna
