#pragma once

#include <lacuna/graph/ops/mixture.h>
#include <lacuna/graph/ops/softmax.h>
#include <lacuna/trunks/layers.h>

#include <string>
#include <vector>

// What the mixtures of experts are made of.
namespace lacuna {

constexpr double kMostExperts = 256;

inline Layers read_expert_layers(Options& options) {
  Layers layers(options, {128});
  if (layers.empty()) options.fail("hidden", "an expert needs a layer, as in hidden: [128]");
  return layers;
}

/// `count` stacks of these layers on the same inputs, called `NAME.0`, `NAME.1` and so on.
inline std::vector<Node> add_experts(const std::string& name, const Layers& layers, Index count,
                                     const std::vector<Node>& inputs) {
  std::vector<Node> experts(count);
  for (Index k = 0; k < count; ++k)
    experts[k] = layers.build(name + "." + std::to_string(k), inputs);
  return experts;
}

/// The experts, weighted by a softmax over a linear layer on `inputs`. One expert needs no gate.
inline Node gated_mixture(const std::string& name, const std::vector<Node>& inputs,
                          const std::vector<Node>& experts) {
  if (experts.size() == 1) return experts.front();
  return mixture(softmax(linear(name, inputs, std::ssize(experts))), experts);
}

}  // namespace lacuna
