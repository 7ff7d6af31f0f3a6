#pragma once

#include <lacuna/core/error.h>
#include <lacuna/graph/ops/linear.h>
#include <lacuna/model/trunk.h>

#include <string>

namespace lacuna {

/// Dense layers, shared by all heads.
class MlpTrunk final : public Trunk {
 public:
  explicit MlpTrunk(Options& options)
      : hidden_(options.integers("hidden", {256}, "widths of the layers", Range::at_least(1))),
        layer_{read_activation(options, "after each layer"),
               static_cast<float>(
                   options.number("dropout", 0, "after each activation", Range::fraction())),
               static_cast<float>(
                   options.number("input_dropout", 0, "of the features", Range::fraction()))} {
    if (hidden_.empty()) options.fail("hidden", "give the width of at least one layer");
  }

  std::vector<Node> build(const std::vector<Node>& features, const Schema& schema) const override {
    std::vector<Node> inputs = features;
    LinearOptions options = layer_;
    for (std::size_t i = 0; i < hidden_.size(); ++i) {
      inputs = {linear("trunk." + std::to_string(i), inputs, hidden_[i], options)};
      options.input_dropout = 0;
    }
    return std::vector<Node>(schema.heads.size(), inputs.front());
  }

 private:
  std::vector<Index> hidden_;
  LinearOptions layer_;
};

}  // namespace lacuna
