// The part of Pass that answers for the gradient of any node.
#include <lacuna/core/text.h>
#include <lacuna/graph/pass.h>
#include <lacuna/graph/pass_state.h>

#include <algorithm>

namespace lacuna {
namespace {

// The nearest nodes, among those that `id` is computed from, whose gradients can be present.
std::vector<std::string> sources_on_the_path(const PassState& state, int id) {
  std::vector<bool> visit(id + 1);
  visit[id] = true;
  std::vector<std::string> names;
  for (; id >= 0; --id) {
    const NodeState& node = state.nodes[id];
    if (!visit[id]) continue;
    if (node.trainable && node.reaches_a_loss()) {
      names.push_back(quote(node.definition->name) + " " + node.definition->shape.describe());
    } else {
      for (const int input : node.definition->inputs) visit[input] = true;
    }
  }
  return names;
}

std::string advice_for(const PassState& state, int id) {
  if (state.nodes[id].reaches_a_loss()) {
    if (state.nodes[id].trainable) return {};
    return "it depends on no parameter that is being trained. For the gradient of an input, make "
           "it with Graph::parameter";
  }
  const std::vector<std::string> sources = sources_on_the_path(state, id);
  if (sources.empty()) return std::string(kUseItInALoss);
  return "no loss reads it. Ask instead for " + list_in_words(sources) +
         ", from which it is computed, or " + std::string(kUseItInALoss);
}

// A gradient in the shape of a node with as many cells, which keeps the values if they are copied.
Gradient in_shape_of(NodeState& node, const Gradient& source) {
  if (source.is_absent()) return source;
  if (source.is_dense()) {
    Gradient result = Gradient::dense({source.dense_values().data, node.rows, node.cols()});
    result.scale_by(source.scale());
    return result;
  }
  node.gradient = source.to_matrix();
  ChosenUnits& cells = node.chosen_units;
  cells.matrix = node.gradient.data();
  cells.layout = {node.rows, node.cols(), Units::cells};
  cells.present.clear();
  const Index cols = node.gradient.cols();
  for (Id cell = 0; cell < cells.layout.size(); ++cell) {
    if (source.has(cell / cols, cell % cols)) cells.present.push_back(cell);
  }
  return Gradient::rows(cells, cells.layout, source.absence());
}

}  // namespace

Gradient Pass::gradient(Node node) {
  NodeState& state = state_of(node);
  if (stage_ != Stage::backward) throw InputError("call backward before asking for a gradient");
  if (const Parameter* parameter = state.definition->parameter.get()) {
    const auto parameters = state_->graph->parameters();
    const Index position = std::ranges::find(parameters, parameter) - parameters.begin();
    if (position < std::ssize(gradients_)) return gradients_[position];
  }
  if (state.op && state.op->is_reshape() && !state.reaches_a_loss()) {
    const Gradient source = gradient({node.graph(), state.definition->inputs.front()});
    if (source || source.reason() != Reason::no_path) return in_shape_of(state, source);
  }
  const Units units = state.presence.splits_rows() ? Units::cells : Units::rows;
  const Gradient own =
      collect_gradient(state, {state.rows, state.cols(), units}, *state_->executor);
  if (own) return own;
  // An earlier answer may still borrow the text.
  if (std::string advice = advice_for(*state_, node.id()); advice != state.advice) {
    state.advice = std::move(advice);
  }
  return Gradient::absent({own.reason(), state.definition->name, state.advice});
}

}  // namespace lacuna
