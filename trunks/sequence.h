#pragma once

#include <lacuna/graph/ops/columns.h>
#include <lacuna/graph/ops/densify.h>
#include <lacuna/graph/ops/linear.h>
#include <lacuna/graph/ops/lstm.h>
#include <lacuna/graph/ops/reshape.h>
#include <lacuna/model/trunk.h>

#include <algorithm>
#include <string>

namespace lacuna {

/// For each sequence, one linear projection shared by all its steps and then an LSTM. The last
/// states join the other feature groups, and go to the heads directly or through dense layers.
class SequenceTrunk final : public Trunk {
 public:
  explicit SequenceTrunk(Options& options)
      : projection_(options.integer("projection", 32, "width to which each step is projected",
                                    Range::at_least(1))),
        hidden_(options.integers("hidden", {64}, "widths of the LSTM layers, in each direction",
                                 Range::at_least(1))),
        bidirectional_(options.flag("bidirectional", false, "also read the steps in reverse")),
        dense_(options.integers("dense", {}, "widths of ReLU layers after the other features join",
                                Range::at_least(1))),
        dropout_(static_cast<float>(
            options.number("dropout", 0, "after each LSTM and dense layer", Range::fraction()))),
        where_(options.where("type")) {
    if (hidden_.empty()) options.fail("hidden", "there must be an LSTM layer, as in hidden: [64]");
  }

  std::vector<Node> build(const std::vector<Node>& features, const Schema& schema) const override {
    if (std::ranges::max(schema.features, {}, &FeatureSchema::steps).steps == 0) {
      throw InputError(where_ + ": a sequence trunk needs a feature group of type matrix whose " +
                       "file is [rows, steps, features]; for these features use mlp");
    }
    std::vector<Node> parts = features;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      if (schema.features[i].steps > 0) parts[i] = last_state(parts[i], schema.features[i]);
    }
    for (std::size_t i = 0; i < dense_.size(); ++i) {
      parts = {
          linear("trunk." + std::to_string(i), parts, dense_[i], {Activation::relu, dropout_})};
    }
    std::ranges::transform(parts, parts.begin(), densify);
    return {schema.heads.size(), concat(parts)};
  }

 private:
  Node last_state(Node sequence, const FeatureSchema& group) const {
    const std::string name = "trunk." + group.name;
    const Direction direction = bidirectional_ ? Direction::both : Direction::forward;
    const Node steps = reshape(sequence, group.width / group.steps);
    Node x = linear(name + ".projection", {steps}, projection_);
    for (std::size_t i = 0; i < hidden_.size(); ++i) {
      const LstmOptions options{direction, i + 1 < hidden_.size()};
      x = dropout(lstm(name + ".lstm." + std::to_string(i), x, sequence, hidden_[i], options),
                  dropout_);
    }
    return x;
  }

  Index projection_;
  std::vector<Index> hidden_;
  bool bidirectional_;
  std::vector<Index> dense_;
  float dropout_;
  std::string where_;
};

}  // namespace lacuna
