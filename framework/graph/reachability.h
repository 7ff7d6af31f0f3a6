#pragma once

#include <lacuna/graph/graph.h>

#include <optional>
#include <span>
#include <vector>

namespace lacuna {

/// For each node, by id, why its gradient is absent, or nothing if it can be present. This goes by
/// the graph's edges alone, for a batch in which the `unlabelled` labels inputs have no label.
std::vector<std::optional<Reason>> find_absences(const Graph& graph,
                                                 std::span<const int> unlabelled = {});

/// For each node, by id, whether it depends differentiably on a parameter that is not frozen.
std::vector<bool> find_trainable(const Graph& graph);

}  // namespace lacuna
