#include <lacuna/graph/reachability.h>

#include <algorithm>

namespace lacuna {

std::vector<bool> find_trainable(const Graph& graph) {
  std::vector<bool> trainable(graph.size());
  for (int id = 0; id < graph.size(); ++id) {
    const Graph::Definition& node = graph.definition(id);
    trainable[id] = node.parameter && !node.parameter->frozen;
    for (int i = 0; i < std::ssize(node.inputs); ++i) {
      if (node.op->is_differentiable(i) && trainable[node.inputs[i]]) trainable[id] = true;
    }
  }
  return trainable;
}

std::vector<std::optional<Reason>> find_absences(const Graph& graph,
                                                 std::span<const int> unlabelled) {
  const std::vector<bool> trainable = find_trainable(graph);
  std::vector<std::optional<Reason>> absences(graph.size(), Reason::no_path);
  for (const int id : graph.objectives()) absences[id].reset();
  for (int id = graph.size() - 1; id >= 0; --id) {
    const Graph::Definition& node = graph.definition(id);
    std::optional<Reason>& own = absences[id];
    if (own == Reason::no_path) continue;
    if (std::ranges::count(unlabelled, node.shape.labels) > 0) own = own.value_or(Reason::no_label);
    if (!trainable[id]) own = Reason::frozen;
    for (int i = 0; i < std::ssize(node.inputs); ++i) {
      const std::optional<Reason> passed = node.op->is_differentiable(i) ? own : Reason::frozen;
      std::optional<Reason>& input = absences[node.inputs[i]];
      input = input && passed ? std::max(input, passed) : std::nullopt;
    }
  }
  return absences;
}

}  // namespace lacuna
