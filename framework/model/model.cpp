#include <lacuna/data/batcher.h>
#include <lacuna/graph/observed_labels.h>
#include <lacuna/graph/ops/embedding.h>
#include <lacuna/graph/ops/task_outputs.h>
#include <lacuna/model/head_loss.h>
#include <lacuna/model/label_check.h>
#include <lacuna/model/model.h>

#include <fmt/core.h>

#include <cmath>

namespace lacuna {
namespace {

double initial_bound(Index inputs) { return 1 / std::sqrt(static_cast<double>(inputs)); }

Node add_features(Graph& graph, const FeatureSchema& group) {
  const Node input = group.sparse ? graph.sparse_input(group.name, group.width)
                                  : graph.input(group.name, group.width);
  if (group.embedding == 0) return input;
  const std::string name = "embeddings." + group.name;
  const Node table = graph.parameter(name + ".weight", group.width, group.embedding,
                                     initial_bound(group.embedding));
  return embed(input, table, group.category_starts).named(name);
}

TaskWeights add_task_weights(Graph& graph, const ModelHead& head) {
  const std::string prefix = "heads." + head.spec.name;
  const Index tasks = std::ssize(head.tasks);
  TaskWeights weights{.starts = {0}, .tower_nonlinearity = head.spec.tower_nonlinearity};
  for (const Task& task : head.tasks) weights.starts.push_back(task.first_output + task.outputs);
  Index inputs = head.input.cols();
  for (const Index width : head.spec.hidden) {
    const std::string layer = fmt::format("{}.tower.{}", prefix, weights.tower.size());
    // The bias comes first, as its check on the width keeps the product below from overflowing.
    const Node bias = graph.parameter(layer + ".bias", tasks, width, initial_bound(inputs));
    const Node weight =
        graph.parameter(layer + ".weight", tasks, inputs * width, initial_bound(inputs));
    weight.parameter().saved_shape = {tasks, inputs, width};
    weights.tower.push_back({weight, bias});
    inputs = width;
  }
  const Index outputs = weights.starts.back();
  weights.weight = graph.parameter(prefix + ".weight", outputs, inputs, initial_bound(inputs));
  weights.bias = graph.parameter(prefix + ".bias", outputs, 1, 0);
  weights.bias.parameter().saved_shape = {outputs};
  return weights;
}

void build_head(ModelHead& head, const HeadSchema& schema) {
  Graph& graph = head.input.graph();
  const std::string& name = head.spec.name;
  if (schema.name != name || schema.kind != head.spec.head->label_kind() || schema.tasks.empty()) {
    throw InputError(fmt::format(
        "the head {} needs a schema of that name, with its kind of labels and one or more tasks",
        quote(name)));
  }
  Index outputs = 0;
  for (const TaskSchema& known : schema.tasks) {
    Task& task = head.tasks.emplace_back(Task{known.name, known.classes, outputs});
    task.outputs = head.spec.head->outputs(task);
    outputs += task.outputs;
  }
  const std::size_t earlier = graph.parameters().size();
  const TaskWeights weights = add_task_weights(graph, head);
  for (Parameter* parameter : graph.parameters().subspan(earlier)) {
    parameter->lr_scale = head.spec.lr_scale;
    parameter->weight_decay = head.spec.weight_decay;
    head.parameters.push_back(parameter);
  }
  head.labels = graph.labels(name + " labels", std::ssize(head.tasks));
  head.outputs = task_outputs(head.input, head.labels, weights).named(name);
  head.losses = head_loss(head.outputs, head.labels, head.spec, head.tasks).named(name + " losses");
  head.objective = weigh_losses(head.losses, head.labels).named(name + " objective");
  head.all_outputs = all_task_outputs(head.input, weights).named(name + " predictions");
}

void fit_tasks(ModelHead& head, const Labels& labels, std::span<const Index> rows) {
  ObservedLabels observed;
  observed.assign(select_rows(labels, rows));
  const std::span<const Id> present = observed.by_task.columns();
  const std::span<float> biases(head.parameters.back()->values().data, head.all_outputs.cols());
  Index k = 0;
  for (Index t = 0; t < std::ssize(head.tasks); ++t) {
    Task& task = head.tasks[t];
    const Index first = observed.by_task.start(k);
    task.training_labels =
        k < std::ssize(present) && present[k] == t ? observed.by_task.count(k++) : 0;
    const auto values = std::span(observed.values).subspan(first, task.training_labels);
    const TaskLabels own{values, std::span(observed.censors).subspan(first, task.training_labels)};
    task.head_state = head.spec.head->fit(task, own);
    head.spec.head->to_targets(task, values);
    task.loss_state = head.spec.loss->fit(task, own);
    head.spec.head->initialize_bias(task, own, biases.subspan(task.first_output, task.outputs));
  }
}

}  // namespace

Model::Model(Architecture architecture, Schema schema, std::uint64_t seed)
    : architecture_(std::move(architecture)),
      schema_(std::move(schema)),
      graph_(std::make_unique<Graph>(seed)) {
  if (schema_.features.empty() || schema_.heads.empty() ||
      schema_.heads.size() != architecture_.heads.size()) {
    throw InputError("a model needs features, and labels for each of one or more heads");
  }
  std::vector<Node> features;
  features.reserve(schema_.features.size());
  for (const FeatureSchema& group : schema_.features) {
    features.push_back(add_features(*graph_, group));
  }
  const std::vector<Node> inputs = architecture_.trunk->build(features, schema_);
  if (inputs.size() != schema_.heads.size()) throw InputError("a trunk must give each head a node");
  trunk_count_ = graph_->parameters().size();

  heads_.resize(inputs.size());  // once, because the loss ops point into them
  std::vector<Node> objectives;
  for (std::size_t h = 0; h < heads_.size(); ++h) {
    heads_[h].spec = architecture_.heads[h];
    heads_[h].input = inputs[h];
    build_head(heads_[h], schema_.heads[h]);
    objectives.push_back(heads_[h].objective);
  }
  parameter_count_ = graph_->parameters().size();
  graph_->minimize(objectives);
}

Model::Model(Architecture architecture, Schema schema, const Dataset& dataset,
             std::span<const Index> training_rows, std::uint64_t seed)
    : Model(std::move(architecture), std::move(schema), seed) {
  check_labels(architecture_.heads, schema_, dataset);
  for (std::size_t h = 0; h < heads_.size(); ++h) {
    fit_tasks(heads_[h], dataset.labels[h], training_rows);
  }
}

void Model::continue_task(Index head, Index task, const Task& saved) {
  Task& own = heads_.at(head).tasks.at(task);
  own.head_state = saved.head_state;
  own.training_labels += saved.training_labels;
}

Index Model::weight_count() const {
  Index count = 0;
  for (const Parameter* parameter : parameters()) count += parameter->values().size();
  return count;
}

}  // namespace lacuna
