#pragma once

#include <lacuna/model/architecture.h>

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace lacuna {

/// One head of a Model, and its nodes in the graph.
struct ModelHead {
  HeadSpec spec;
  std::vector<Task> tasks;
  Node input;  ///< What the trunk gives it.
  Node labels;
  Node outputs;      ///< At the observed labels.
  Node losses;       ///< Unweighted, at the observed labels.
  Node objective;    ///< Its terms in the objective.
  Node all_outputs;  ///< For every row and task.
  std::vector<Parameter*> parameters;
};

/// A trunk and its heads as a Graph, with all that is needed to apply it to new data. Its const
/// methods, and any number of Predictors, may be used from many threads at once.
class Model {
 public:
  /// A new model, whose label scalers and output biases come from the given rows. Its weights
  /// depend on the seed alone.
  Model(Architecture architecture, Schema schema, const Dataset& dataset,
        std::span<const Index> training_rows, std::uint64_t seed);

  /// Throws InputError for a file that is damaged, newer, or needs a plug-in not in the catalog.
  static Model load(const std::string& path, const ModelCatalog& catalog);
  static Model from_bytes(std::string bytes, const ModelCatalog& catalog);
  /// Takes the weights of a saved model with the same tensors.
  void load_weights(const std::string& path);
  void save(const std::string& path) const;
  std::string to_bytes() const;

  /// Gives a task the scaler of a saved one whose weights it has taken, and counts that one's
  /// training labels as its own too.
  void continue_task(Index head, Index task, const Task& saved);

  const Schema& schema() const { return schema_; }
  const Architecture& architecture() const { return architecture_; }
  Graph& graph() { return *graph_; }
  const Graph& graph() const { return *graph_; }
  std::span<const ModelHead> heads() const { return heads_; }
  /// The model's own parameters. Training may add others to the graph, which are not saved.
  std::span<Parameter* const> parameters() const {
    return graph_->parameters().first(parameter_count_);
  }
  std::span<Parameter* const> trunk_parameters() const { return parameters().first(trunk_count_); }
  Index weight_count() const;

 private:
  friend class ModelFile;
  Model(Architecture architecture, Schema schema, std::uint64_t seed);

  Architecture architecture_;
  Schema schema_;
  std::unique_ptr<Graph> graph_;
  std::vector<ModelHead> heads_;
  std::size_t trunk_count_ = 0;
  std::size_t parameter_count_ = 0;
};

}  // namespace lacuna
