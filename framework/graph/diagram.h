#pragma once

#include <lacuna/graph/graph.h>

#include <optional>
#include <string>
#include <vector>

namespace lacuna {

class Pass;

/// One training step as boxes and arrows: the forward nodes, the objective, the gradients that are
/// seeded from it, and the optimizer, which closes the loop. Its texts are not escaped.
struct Diagram {
  struct Box {
    enum class Kind { input, labels, constant, parameter, op, objective, gradient, optimizer };

    Kind kind;
    std::string name;
    std::string detail;  ///< The op, if the name does not say it, and the shape.
    int node = -1;       ///< The id of the node that it stands for, or whose gradient it is.
    /// Why a gradient is absent, or why a node is not computed.
    std::optional<Reason> absent;
    bool partly_absent = false;  ///< Of a gradient in which only some cells are present.
  };

  struct Arrow {
    enum class Kind { value, seed, gradient, update };

    Kind kind;
    int from;  ///< A position in `boxes`.
    int to;
    bool absent = false;
  };

  /// It starts with the graph's nodes, in the order of their ids.
  std::vector<Box> boxes;
  std::vector<Arrow> arrows;
};

struct DiagramOptions {
  std::string optimizer = "optimizer";  ///< What to call it.
  /// The names of the labels inputs that have a label in the batch, if not all do.
  std::optional<std::vector<std::string>> labelled;
};

/// Throws InputError for a name in `labelled` that no labels input has.
Diagram diagram_of(const Graph& graph, const DiagramOptions& options = {});

/// For the masks of a pass's last `forward`.
Diagram diagram_of(const Pass& pass, const std::string& optimizer = "optimizer");

}  // namespace lacuna
