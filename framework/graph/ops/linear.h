#pragma once

#include <lacuna/graph/graph.h>
#include <lacuna/graph/ops/activation.h>

#include <string>
#include <vector>

namespace lacuna {

struct LinearOptions {
  Activation activation = Activation::identity;
  float dropout = 0;        ///< After the activation.
  float input_dropout = 0;  ///< Before the product.
};

/// activation([x₁ x₂ …] weight + bias) as one op, over dense and sparse inputs side by side.
/// `weight` is [inputs, outputs]; `bias` is [1, outputs], or an empty node for none.
///
/// Absence: an input's row is present if the output's row is. The weight's row for a sparse feature
/// is present if that feature is non-zero, before dropout, in such a row. A column of the weight
/// and bias is present if the output's column is.
Node linear(const std::vector<Node>& inputs, Node weight, Node bias,
            const LinearOptions& options = {});

/// The same with new parameters `NAME.weight` and `NAME.bias`, uniform in ±1/√inputs.
Node linear(const std::string& name, const std::vector<Node>& inputs, Index outputs,
            const LinearOptions& options = {});

}  // namespace lacuna
