// The part of Pass that takes a batch in and checks it against the graph.
#include <lacuna/core/text.h>
#include <lacuna/graph/pass.h>
#include <lacuna/graph/pass_state.h>

#include <fmt/core.h>

#include <numeric>

namespace lacuna {
namespace {

void check_fed(const NodeState& input, Node::Kind kind, Index cols) {
  const Graph::Definition& definition = *input.definition;
  if (definition.kind != kind) {
    const char* fed = kind == Node::Kind::labels         ? "labels"
                      : kind == Node::Kind::sparse_input ? "a sparse matrix"
                                                         : "a dense matrix";
    throw InputError(fmt::format("{} cannot be fed {}", quote(definition.name), fed));
  }
  if (cols != input.cols()) {
    throw InputError(fmt::format("{} {} was fed {}", quote(definition.name),
                                 definition.shape.describe(), count_of(cols, "column")));
  }
}

void attach(NodeState& input, const Features& features) {
  check_fed(input, features.is_sparse() ? Node::Kind::sparse_input : Node::Kind::dense_input,
            features.cols());
  if (features.is_sparse()) features.sparse().validate();
  if (!features.lengths.empty() && std::ssize(features.lengths) != features.rows()) {
    throw InputError(quote(input.definition->name) + " needs one length for each row, or none");
  }
  input.features = &features;
}

void attach(NodeState& input, const Labels& labels) {
  check_fed(input, Node::Kind::labels, labels.tasks());
  labels.cells.validate();
  for (const Index size : {std::ssize(labels.weights), std::ssize(labels.censors)}) {
    if (size != 0 && size != labels.count()) {
      throw InputError(quote(input.definition->name) +
                       " needs one weight and one censor for each label, or none");
    }
  }
  input.labels = &labels;
}

}  // namespace

void Pass::feed(const Dataset& batch) {
  adopt_new_nodes();
  const std::span<const int> features = state_->graph->feature_inputs();
  const std::span<const int> labels = state_->graph->label_inputs();
  if (batch.features.size() != features.size() ||
      (!batch.labels.empty() && batch.labels.size() != labels.size())) {
    throw InputError(fmt::format(
        "the graph takes {} and labels for {}, but the batch has {} and {}",
        count_of(std::ssize(features), "feature group"), count_of(std::ssize(labels), "head"),
        batch.features.size(), batch.labels.size()));
  }
  stage_ = Stage::fed;
  for (std::size_t i = 0; i < features.size(); ++i) {
    attach(state_->nodes[features[i]], batch.features[i]);
  }
  for (std::size_t i = 0; i < labels.size(); ++i) {
    state_->nodes[labels[i]].labels = nullptr;
    if (!batch.labels.empty()) attach(state_->nodes[labels[i]], batch.labels[i]);
  }
}

void Pass::feed(Node input, ConstMatrixView values) {
  NodeState& state = state_of(input);
  check_fed(state, Node::Kind::dense_input, values.cols);
  state.value.assign(values);
  feed(input, Features{SharedMatrix(state.value, nullptr)});
}

void Pass::feed(Node input, Features features) {
  NodeState& state = state_of(input);
  stage_ = Stage::fed;
  state.features = nullptr;
  state.copied_features = std::move(features);
  attach(state, state.copied_features);
}

void Pass::feed(Node input, Labels labels) {
  NodeState& state = state_of(input);
  stage_ = Stage::fed;
  state.labels = nullptr;
  state.copied_labels = std::move(labels);
  attach(state, state.copied_labels);
}

// Settles the number of rows of every node for the batch that was fed.
void Pass::begin(bool training) {
  adopt_new_nodes();
  state_->training = training;
  state_->batch_rows = 1;  // with none, an input that was never fed would go unnoticed
  const NodeState* first_fed = nullptr;
  for (NodeState& node : state_->nodes) {
    if (node.features == nullptr && node.labels == nullptr) continue;
    const Index rows = node.labels != nullptr ? node.labels->cells.rows() : node.features->rows();
    if (first_fed == nullptr) {
      first_fed = &node;
      state_->batch_rows = rows;
    } else if (rows != state_->batch_rows) {
      throw InputError(
          fmt::format("{} was fed {}, but {} was fed {}", quote(first_fed->definition->name),
                      count_of(state_->batch_rows, "row"), quote(node.definition->name), rows));
    }
    if (node.labels != nullptr) node.observed.assign(*node.labels);
  }
  for (NodeState& node : state_->nodes) {
    node.rows = state_->rows_of(node.definition->shape);
    node.computed = false;
    node.partial = false;
    node.needed = false;
    node.read_whole = false;
  }
}

void Pass::normalize_labels(const BatchContext& context) {
  const std::span<const int> inputs = state_->graph->label_inputs();
  const LabelCounts* counts = context.counts;
  if (counts == nullptr && !inputs.empty()) {
    fed_labels_.clear();
    for (const int id : inputs) fed_labels_.push_back(state_->nodes[id].labels);
    all_rows_.resize(state_->batch_rows);
    std::iota(all_rows_.begin(), all_rows_.end(), 0);
    LabelCounts& own = own_counts_.at(static_cast<std::size_t>(context.reduction));
    own.count(fed_labels_, all_rows_);
    counts = &own;
  }
  for (Index head = 0; head < std::ssize(inputs); ++head) {
    state_->nodes[inputs[head]].observed.normalize(*counts, head);
  }
}

}  // namespace lacuna
