#include <lacuna/data/batcher.h>
#include <lacuna/graph/ops/activation.h>
#include <lacuna/graph/pass.h>
#include <lacuna/report/dead_units.h>
#include <lacuna/report/sampling.h>

#include <algorithm>

namespace lacuna {
namespace {

struct ReluLayer {
  Node node;
  std::vector<int> firings;  // of each unit
};

std::vector<ReluLayer> relu_layers(const Model& model) {
  Graph& graph = model.heads().front().input.graph();
  std::vector<ReluLayer> layers;
  for (int id = 0; id < graph.size(); ++id) {
    const Graph::Definition& node = graph.definition(id);
    if (node.op && node.shape.per == Shape::Per::row &&
        node.op->describe().find(name_of(Activation::relu)) != std::string::npos) {
      layers.push_back({Node(graph, id), std::vector<int>(node.shape.cols)});
    }
  }
  return layers;
}

// An activation that stands alone is known by the layer before it.
const std::string& layer_name(Node node) {
  const Graph::Definition& own = node.graph().definition(node);
  return own.inputs.size() == 1 ? node.graph().definition(own.inputs.front()).name : own.name;
}

}  // namespace

std::vector<LayerDiagnosis> find_dead_units(const Trainer& trainer) {
  constexpr Index kSampleRows = 512;
  const std::vector<Index> training = trainer.share().local(trainer.split().train);
  if (training.empty()) return {};
  std::vector<Index> rows;
  for_sample(std::ssize(training), kSampleRows, Random(),
             [&](Index i) { rows.push_back(training[i]); });

  std::vector<ReluLayer> layers = relu_layers(trainer.model());
  Pass pass(trainer.model().graph(), trainer.executor());
  Batcher batcher(trainer.dataset(), Batcher::Take::features);
  const Index batch = std::min<Index>(trainer.settings().batch_size, 128);
  for (Index first = 0; first < std::ssize(rows) && !layers.empty(); first += batch) {
    pass.feed(
        batcher.gather(std::span(rows).subspan(first, std::min(batch, std::ssize(rows) - first))));
    for (ReluLayer& layer : layers) {
      const ConstMatrixView values = pass.value(layer.node);
      for (Index r = 0; r < values.rows; ++r) {
        for (Index c = 0; c < values.cols; ++c) layer.firings[c] += values(r, c) != 0 ? 1 : 0;
      }
    }
  }

  std::vector<LayerDiagnosis> result;
  result.reserve(layers.size());
  for (const ReluLayer& layer : layers) {
    result.push_back({layer_name(layer.node), layer.node.cols(),
                      std::ranges::count(layer.firings, 0), std::ssize(rows)});
  }
  return result;
}

}  // namespace lacuna
