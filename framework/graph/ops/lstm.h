#pragma once

#include <lacuna/graph/graph.h>

#include <string>

namespace lacuna {

/// The weights of one direction. Their columns hold the input, forget, cell and output gates, in
/// that order, as PyTorch's rows do; `bias` is the sum of PyTorch's two.
struct LstmWeights {
  Node input;      ///< [features, 4 x hidden]
  Node recurrent;  ///< [hidden, 4 x hidden]
  Node bias;       ///< [1, 4 x hidden]
};

enum class Direction { forward, reverse, both };

struct LstmOptions {
  Direction direction = Direction::forward;
  /// Gives [batch x steps, hidden], with zeros at the padding, in place of the last state.
  bool every_step = false;
};

/// An LSTM over `steps`, which is [batch x steps, features]. It gives the hidden state after each
/// row's last real step, [batch, hidden], which is zero for a row with none. `sequence` is the
/// input whose `Features::lengths` say how many steps are real. The rest may hold anything.
///
/// Absence: a step is present if a present output comes at or after it. Padding has "no feature".
/// Each weight is wholly present if any step is.
Node lstm(Node steps, Node sequence, const LstmWeights& weights, const LstmOptions& options = {});

/// The same with new parameters, uniform in ±1/√hidden: `NAME.forward.input_weight`,
/// `.recurrent_weight` and `.bias`, and likewise `NAME.reverse`. Both directions give their states
/// side by side.
Node lstm(const std::string& name, Node steps, Node sequence, Index hidden,
          const LstmOptions& options = {});

}  // namespace lacuna
