#pragma once

#include <lacuna/graph/graph.h>

#include <vector>

namespace lacuna {

/// Σ gate[:, k] experts[k], as one op. `gate` has a column for each expert, usually from `softmax`.
///
/// Absence: the experts' cells are present where the output's are, even under a gate of 0. A row of
/// the gate is wholly present if any of that row's outputs is.
Node mixture(Node gate, const std::vector<Node>& experts);

}  // namespace lacuna
