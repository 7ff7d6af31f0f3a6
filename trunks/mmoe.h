#pragma once

#include <lacuna/model/trunk.h>
#include <lacuna/trunks/experts.h>

namespace lacuna {

/// Multi-gate mixture of experts (Ma et al., 2018): shared experts, which each head weighs by a
/// gate of its own.
class MmoeTrunk final : public Trunk {
 public:
  explicit MmoeTrunk(Options& options)
      : experts_(options.integer("experts", 4, "how many", Range::between(1, kMostExperts))),
        layers_(read_expert_layers(options)) {}

  std::vector<Node> build(const std::vector<Node>& features, const Schema& schema) const override {
    const std::vector<Node> experts = add_experts("trunk.expert", layers_, experts_, features);
    std::vector<Node> outputs;
    outputs.reserve(schema.heads.size());
    for (const HeadSchema& head : schema.heads) {
      outputs.push_back(gated_mixture("trunk.gate." + head.name, features, experts));
    }
    return outputs;
  }

 private:
  Index experts_;
  Layers layers_;
};

}  // namespace lacuna
