#include <lacuna/compute/kernels.h>
#include <lacuna/core/text.h>
#include <lacuna/graph/pass.h>
#include <lacuna/graph/pass_state.h>

#include <algorithm>
#include <utility>

namespace lacuna {
namespace {

void require_fed(const NodeState& node) {
  const Node::Kind kind = node.definition->kind;
  const bool is_input = kind == Node::Kind::dense_input || kind == Node::Kind::sparse_input ||
                        kind == Node::Kind::labels;
  if (is_input && node.features == nullptr && node.labels == nullptr) {
    throw InputError("the input " + quote(node.definition->name) + " has not been fed");
  }
}

void mark_trainable(PassState& state) {
  for (NodeState& node : state.nodes) {
    const Graph::Definition& definition = *node.definition;
    node.trainable = definition.parameter && !definition.parameter->frozen;
    for (int i = 0; i < std::ssize(definition.inputs); ++i) {
      node.trainable |=
          node.op->is_differentiable(i) && state.nodes[definition.inputs[i]].trainable;
    }
  }
}

// Hands a node's reason for absence to its inputs, whether or not the node itself is present.
void pass_reason_on(PassState& state, const NodeState& node) {
  for (int i = 0; node.reaches_a_loss() && i < std::ssize(node.definition->inputs); ++i) {
    state.nodes[node.definition->inputs[i]].presence.add_reason(
        node.op->is_differentiable(i) ? node.presence.reason() : Reason::frozen);
  }
}

}  // namespace

Pass::Pass(const Graph& graph, Executor& executor)
    : state_(std::make_unique<PassState>(PassState{&graph, &executor})) {}
Pass::Pass(Pass&&) noexcept = default;
Pass& Pass::operator=(Pass&&) noexcept = default;
Pass::~Pass() = default;

void Pass::adopt_new_nodes() const {
  for (auto id = static_cast<int>(state_->nodes.size()); id < state_->graph->size(); ++id) {
    NodeState& node = state_->nodes.emplace_back();
    node.definition = &state_->graph->definition(id);
    node.rows = state_->rows_of(node.definition->shape);
    node.presence.reset(node.rows, node.cols());
    node.skipped_inputs.resize(node.definition->inputs.size());
    if (node.definition->op) node.op = node.definition->copy_op();
  }
}

NodeState& Pass::state_of(Node node) const {
  state_->graph->definition(node);
  adopt_new_nodes();
  return state_->nodes[node.id()];
}

void Pass::route(std::span<const int> losses) {
  for (NodeState& node : state_->nodes) {
    node.presence.reset(node.rows, node.cols());
    node.skipped_inputs.assign(node.skipped_inputs.size(), false);
  }
  for (const int id : losses) state_->nodes[id].presence.add_all();
  for (auto id = static_cast<int>(state_->nodes.size()) - 1; id >= 0; --id) {
    const NodeState& node = state_->nodes[id];
    if (!node.op) continue;
    pass_reason_on(*state_, node);
    if (node.presence.is_absent()) continue;
    for (const int input : node.definition->inputs) require_fed(state_->nodes[input]);
    node.op->route(RouteContext(*state_, id));
  }
}

// Runs the nodes marked as needed, and all that they read.
void Pass::compute_needed() {
  const auto count = static_cast<int>(state_->nodes.size());
  for (int id = count - 1; id >= 0; --id) {
    NodeState& node = state_->nodes[id];
    if (node.partial && node.read_whole) node.computed = false;
    if (!node.needed || node.computed) continue;
    require_fed(node);
    for (int i = 0; node.rows > 0 && i < std::ssize(node.definition->inputs); ++i) {
      if (node.skips(i)) continue;
      NodeState& input = state_->input_of(id, i);
      input.needed = true;
      input.read_whole |= node.read_whole || !node.op->is_differentiable(i);
    }
  }
  for (int id = 0; id < count; ++id) {
    NodeState& node = state_->nodes[id];
    if (!node.needed || node.computed || !node.op) continue;
    node.value.resize(node.rows, node.cols());
    if (node.rows > 0) node.op->forward(ForwardContext(*state_, id));
    node.computed = true;
    node.partial = false;
    if (node.read_whole || node.presence.is_full()) continue;
    for (int i = 0; i < std::ssize(node.definition->inputs); ++i) {
      node.partial |= node.skips(i) || state_->input_of(id, i).partial;
    }
  }
}

double Pass::forward(const BatchContext& context) {
  const std::span<const int> losses = state_->graph->objectives();
  if (losses.empty()) throw InputError("the graph has no loss yet; call Graph::minimize");
  stage_ = Stage::fed;
  begin(true);
  for (const int id : state_->graph->label_inputs()) require_fed(state_->nodes[id]);
  if (!context.places.empty() && std::ssize(context.places) != state_->batch_rows) {
    throw InputError("a part of a batch needs one place for each of its rows");
  }
  normalize_labels(context);
  state_->step_random =
      state_->graph->random().fork("steps").fork(context.step.value_or(forward_calls_));
  state_->places = context.places;
  ++forward_calls_;

  mark_trainable(*state_);
  route(losses);
  routed_for_all_ = true;
  for (const int id : losses) state_->nodes[id].needed = !state_->nodes[id].presence.is_absent();
  compute_needed();
  stage_ = Stage::forward;

  double objective = 0;
  state_->executor->for_each(1, [&](Index, Worker& worker) {
    for (const int id : losses) {
      if (!state_->nodes[id].needed) continue;
      const ConstMatrixView values = state_->nodes[id].view();
      objective += worker.kernels().sum(values.data, values.size());
    }
  });
  return objective;
}

std::span<Gradient> Pass::backward() {
  const std::span<const int> losses = state_->graph->objectives();
  if (stage_ >= Stage::forward && !std::exchange(routed_for_all_, true)) route(losses);
  return propagate(losses);
}

std::span<Gradient> Pass::backward(Node loss) {
  state_of(loss);
  const std::span<const int> losses = state_->graph->objectives();
  const auto found = std::ranges::find(losses, loss.id());
  if (found == losses.end()) throw InputError(loss.describe() + " was not given to minimize");
  if (stage_ >= Stage::forward) route({found, 1});
  routed_for_all_ = false;
  return propagate({found, 1});
}

std::span<Gradient> Pass::propagate(std::span<const int> losses) {
  if (stage_ < Stage::forward) throw InputError("call forward on this batch before backward");
  for (NodeState& node : state_->nodes) {
    node.has_dense_gradient = false;
    node.gradient_rows.clear();
  }
  for (const int id : losses) {
    if (!state_->nodes[id].takes_gradient()) continue;
    const MatrixView seed = state_->nodes[id].zeroed_gradient();
    std::for_each_n(seed.data, seed.size(), [](float& value) { value += 1; });
  }
  for (auto id = static_cast<int>(state_->nodes.size()) - 1; id >= 0; --id) {
    NodeState& node = state_->nodes[id];
    if (!node.op || !node.takes_gradient()) continue;
    node.zeroed_gradient();
    node.op->backward(BackwardContext(*state_, id));
  }
  gradients_.clear();
  for (NodeState& node : state_->nodes) {
    if (const Parameter* parameter = node.definition->parameter.get()) {
      gradients_.push_back(collect_gradient(node, parameter->layout(), *state_->executor));
    }
  }
  stage_ = Stage::backward;
  return gradients_;
}

ConstMatrixView Pass::evaluate(Node node) {
  state_of(node);
  begin(false);
  stage_ = Stage::evaluated;
  return value(node);
}

ConstMatrixView Pass::value(Node node) {
  if (stage_ == Stage::fed) return evaluate(node);
  NodeState& state = state_of(node);
  if (node.kind() == Node::Kind::sparse_input || node.kind() == Node::Kind::labels) {
    throw InputError(node.describe() + " is sparse, and has no dense value");
  }
  state.needed = true;
  state.read_whole = true;
  compute_needed();
  return state.view();
}

bool Pass::was_computed(Node node) const { return state_of(node).computed; }

const PassState& routed_state(const Pass& pass) {
  if (pass.stage_ < Pass::Stage::forward) throw InputError("call forward on this batch first");
  pass.adopt_new_nodes();
  return *pass.state_;
}

const Presence& Pass::presence(Node node) const { return state_of(node).presence; }
const ObservedLabels& Pass::labels(Node input) const { return state_of(input).observed; }

}  // namespace lacuna
