#pragma once

#include <lacuna/graph/graph.h>

namespace lacuna {

/// The softmax of each row. Absence: a row is wholly present if any of its outputs is.
Node softmax(Node x);

/// Writes the softmax of `size` logits, and returns the logarithm of its denominator.
float softmax_row(const Worker& worker, const float* logits, float* result, Index size);

}  // namespace lacuna
