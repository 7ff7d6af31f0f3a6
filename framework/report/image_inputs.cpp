#include <lacuna/report/image_inputs.h>
#include <lacuna/report/task_log.h>

namespace lacuna {
namespace {

// The image that a node holds, after at most dropout or a change of storage.
const FeatureSchema* image_in(const Model& model, int id) {
  const Graph& graph = model.graph();
  while (graph.definition(id).inputs.size() == 1 &&
         graph.definition(graph.definition(id).inputs[0]).shape == graph.definition(id).shape) {
    id = graph.definition(id).inputs[0];
  }
  for (std::size_t g = 0; g < model.schema().features.size(); ++g) {
    const FeatureSchema& group = model.schema().features[g];
    if (graph.feature_inputs()[g] == id && group.image_shape.size() == 2) return &group;
  }
  return nullptr;
}

// A layer's inputs are the values that it joins, and then a weight with a row for each.
void add_layer_images(const Model& model, const Graph::Definition& layer,
                      std::vector<ImageWeights>& found) {
  std::vector<ImageWeights> images;
  Index width = 0;
  for (const int id : layer.inputs) {
    const Graph::Definition& input = model.graph().definition(id);
    if (!input.parameter) {
      if (const FeatureSchema* group = image_in(model, id)) {
        images.push_back({.group = group, .first = width});
      }
      width += input.shape.cols;
      continue;
    }
    if (input.shape != Shape{width, layer.shape.cols}) return;
    for (ImageWeights& image : images) image.parameter = input.parameter.get();
    found.insert(found.end(), images.begin(), images.end());
    return;
  }
}

}  // namespace

std::vector<ImageWeights> find_image_weights(const Model& model) {
  // A head's rows are all kept for its tasks, so keeping its columns too copies it.
  constexpr Index kLargestHead = 1 << 18;
  std::vector<ImageWeights> found;
  for (int id = 0; id < model.heads().front().labels.id(); ++id) {
    add_layer_images(model, model.graph().definition(id), found);
  }
  for (const ModelHead& head : model.heads()) {
    const FeatureSchema* group = image_in(model, head.input.id());
    const Parameter& weights = output_weights(head);
    if (group != nullptr && head.spec.hidden.empty() && weights.values().size() <= kLargestHead) {
      found.push_back({group, &weights, false});
    }
  }
  return found;
}

}  // namespace lacuna
