#pragma once

#include <lacuna/graph/graph.h>

namespace lacuna {

/// `x` where `mask` is not zero, and 0 elsewhere, whatever `x` holds there. The mask is an input or
/// a constant, with the shape of `x` or one row, column or value to repeat.
///
/// Absence starts here: masked cells have "no label". If all are masked, `x` is not computed.
Node select(Node x, Node mask);

/// The value of `x`. Absence: no gradient passes, and the reason is "frozen".
Node stop_gradient(Node x);

/// Throws InputError unless `node` is a dense input or a constant, whose values `route` can read.
/// `role` is what the op calls it, such as "mask".
void require_known(std::string_view op, std::string_view role, Node node);

}  // namespace lacuna
