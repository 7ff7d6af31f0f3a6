#pragma once

#include <lacuna/model/trunk.h>
#include <lacuna/trunks/experts.h>

namespace lacuna {

/// Progressive layered extraction (Tang et al., 2020): at each level, a head's gate weighs its
/// private experts and the shared ones.
///
/// Unlike the paper's, the shared path mixes shared experts only. If it read the private ones,
/// every loss would depend on them, and an absent head's experts would move.
class PleTrunk final : public Trunk {
 public:
  explicit PleTrunk(Options& options)
      : levels_(options.integer("levels", 2, "of experts and gates", Range::between(1, 16))),
        shared_(
            options.integer("shared_experts", 2, "at each level", Range::between(1, kMostExperts))),
        private_(options.integer("private_experts", 1, "for each head at each level",
                                 Range::between(1, kMostExperts))),
        layers_(read_expert_layers(options)) {}

  std::vector<Node> build(const std::vector<Node>& features, const Schema& schema) const override {
    std::vector<Node> shared_inputs = features;
    std::vector<Node> paths(schema.heads.size());
    for (Index level = 0; level < levels_; ++level) {
      const std::string name = "trunk." + std::to_string(level);
      const Layers layers = level == 0 ? layers_ : layers_.without_input_dropout();
      const std::vector<Node> shared =
          add_experts(name + ".expert", layers, shared_, shared_inputs);
      for (std::size_t h = 0; h < paths.size(); ++h) {
        const std::string& head = schema.heads[h].name;
        const std::vector<Node> inputs = level == 0 ? features : std::vector{paths[h]};
        std::vector<Node> experts =
            add_experts((name + ".private.").append(head), layers, private_, inputs);
        experts.insert(experts.end(), shared.begin(), shared.end());
        paths[h] = gated_mixture((name + ".gate.").append(head), inputs, experts);
      }
      if (level + 1 < levels_) {
        shared_inputs = {gated_mixture(name + ".shared_gate", shared_inputs, shared)};
      }
    }
    return paths;
  }

 private:
  Index levels_;
  Index shared_;
  Index private_;
  Layers layers_;
};

}  // namespace lacuna
