#pragma once

#include <lacuna/graph/graph.h>

#include <vector>

namespace lacuna {

/// Nodes with the same rows, side by side.
///
/// Absence passes through cell by cell. A part with no present cell is not computed.
Node concat(const std::vector<Node>& parts);

/// `count` columns of `x`, from `first` on.
///
/// Absence passes through cell by cell. The other columns have no path to a loss through it.
Node slice(Node x, Index first, Index count);

}  // namespace lacuna
