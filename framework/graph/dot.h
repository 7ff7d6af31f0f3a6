#pragma once

#include <lacuna/graph/diagram.h>

#include <string>

namespace lacuna {

/// A Diagram in Graphviz's DOT language. What is absent is dashed, and says why.
std::string to_dot(const Diagram& diagram);

inline std::string to_dot(const Graph& graph, const DiagramOptions& options = {}) {
  return to_dot(diagram_of(graph, options));
}

/// For the masks of a pass's last `forward`.
inline std::string to_dot(const Pass& pass, const std::string& optimizer = "optimizer") {
  return to_dot(diagram_of(pass, optimizer));
}

}  // namespace lacuna
