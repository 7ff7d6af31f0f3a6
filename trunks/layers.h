#pragma once

#include <lacuna/graph/ops/elementwise.h>
#include <lacuna/graph/ops/layer_norm.h>
#include <lacuna/graph/ops/linear.h>

#include <algorithm>
#include <string>
#include <vector>

namespace lacuna {

/// A stack of dense layers, as an MLP and each expert of a mixture are. A layer is a product, layer
/// norm if asked for, the activation, then dropout.
class Layers {
 public:
  Layers(Options& options, const std::vector<Index>& default_widths)
      : widths_(
            options.integers("hidden", default_widths, "widths of the layers", Range::at_least(1))),
        nonlinearity_{read_activation(options, "after each layer"),
                      read_share(options, "dropout", "after each activation")},
        input_dropout_(read_share(options, "input_dropout", "of the features")),
        layer_norm_(options.flag("layer_norm", false, "before each activation")),
        residual_(options.flag("residual", false, "add a layer's input if it is as wide")) {
    const auto need_layer = [&](std::string_view key, bool asked) {
      if (asked && empty()) options.fail(key, "there is no layer to act on; add one to hidden");
    };
    need_layer("activation", nonlinearity_.activation != Activation::relu &&
                                 nonlinearity_.activation != Activation::identity);
    need_layer("dropout", nonlinearity_.dropout > 0);
    need_layer("layer_norm", layer_norm_);
    if (residual_ && std::ranges::adjacent_find(widths_) == widths_.end()) {
      options.fail("residual", "this needs two equal widths in a row, as in hidden: [256, 256]");
    }
  }

  bool empty() const { return widths_.empty(); }
  float input_dropout() const { return input_dropout_; }

  /// The same layers for a place where they read other layers, and not the features.
  Layers without_input_dropout() const {
    Layers result = *this;
    result.input_dropout_ = 0;
    return result;
  }

  /// Adds the layers as `NAME.0`, `NAME.1` and so on. There must be at least one.
  Node build(const std::string& name, const std::vector<Node>& inputs) const {
    Node x = layer(name + ".0", inputs, widths_.front(), input_dropout_);
    for (std::size_t i = 1; i < widths_.size(); ++i) {
      const Node y = layer(name + "." + std::to_string(i), {x}, widths_[i], 0);
      x = residual_ && y.cols() == x.cols() ? x + y : y;
    }
    return x;
  }

 private:
  static float read_share(Options& options, std::string_view key, std::string_view help) {
    return static_cast<float>(options.number(key, 0, help, Range::fraction()));
  }

  Node layer(const std::string& name, const std::vector<Node>& inputs, Index width,
             float input_dropout) const {
    if (!layer_norm_) {
      return linear(name, inputs, width,
                    {nonlinearity_.activation, nonlinearity_.dropout, input_dropout});
    }
    const Node product = linear(name, inputs, width, {.input_dropout = input_dropout});
    return activate(layer_norm(name + ".norm", product), nonlinearity_);
  }

  std::vector<Index> widths_;
  Nonlinearity nonlinearity_;
  float input_dropout_;
  bool layer_norm_;
  bool residual_;
};

}  // namespace lacuna
