#pragma once

#include <lacuna/graph/graph.h>

#include <string>

namespace lacuna {

/// (x - mean) / √(variance + epsilon) * gain + bias, over each row. `gain` and `bias` are one row.
///
/// Absence: a row of `x` is wholly present if any of its outputs is. A column of the gain and bias
/// is present if the output's column is.
Node layer_norm(Node x, Node gain, Node bias, float epsilon = 1e-5F);

/// The same with new parameters: `NAME.weight` of ones and `NAME.bias` of zeros.
Node layer_norm(const std::string& name, Node x, float epsilon = 1e-5F);

}  // namespace lacuna
