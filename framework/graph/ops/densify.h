#pragma once

#include <lacuna/graph/graph.h>

namespace lacuna {

/// A sparse input with its zeros written out, for an op that reads dense values. Any other node is
/// returned as it is. What reads the result no longer knows which features the batch lacks.
Node densify(Node x);

}  // namespace lacuna
