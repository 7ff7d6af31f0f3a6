#pragma once

#include <lacuna/graph/graph.h>
#include <lacuna/model/architecture.h>

#include <span>

namespace lacuna {

/// The unweighted loss at each observed label, [labels, 1], from the node that `task_outputs`
/// gives. `spec` and `tasks` must outlive the graph.
Node head_loss(Node outputs, Node labels, const HeadSpec& spec, std::span<const Task> tasks);

/// Each label's term in the objective: its loss times its weight, over the reduction's count.
Node weigh_losses(Node losses, Node labels);

}  // namespace lacuna
