#pragma once

#include <lacuna/graph/ops/columns.h>
#include <lacuna/graph/ops/densify.h>
#include <lacuna/model/trunk.h>
#include <lacuna/trunks/layers.h>

#include <algorithm>

namespace lacuna {

/// Dense layers, shared by all heads. With none, the heads read the features: a linear model.
class MlpTrunk final : public Trunk {
 public:
  explicit MlpTrunk(Options& options) : layers_(options, {256}) {}

  std::vector<Node> build(const std::vector<Node>& features, const Schema& schema) const override {
    const Node shared = layers_.empty() ? joined(features) : layers_.build("trunk", features);
    return {schema.heads.size(), shared};
  }

 private:
  Node joined(std::vector<Node> features) const {
    std::ranges::transform(features, features.begin(), densify);
    return dropout(features.size() == 1 ? features.front() : concat(features),
                   layers_.input_dropout());
  }

  Layers layers_;
};

}  // namespace lacuna
