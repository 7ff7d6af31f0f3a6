#include <lacuna/compute/arithmetic.h>
#include <lacuna/graph/op.h>
#include <lacuna/graph/pass_state.h>

namespace lacuna {

void Op::route(const RouteContext& context) {
  for (int i = 0; i < context.input_count(); ++i) {
    if (is_differentiable(i)) context.presence(i).add_all();
  }
}

int OpContext::input_count() const {
  return static_cast<int>(state_->nodes[node_].definition->inputs.size());
}
ConstMatrixView OpContext::input(int i) const { return state_->input_of(node_, i).view(); }
bool OpContext::is_sparse(int i) const {
  return state_->input_of(node_, i).definition->kind == Node::Kind::sparse_input;
}
const SparseMatrix& OpContext::sparse(int i) const {
  return state_->input_of(node_, i).features->sparse();
}
const ObservedLabels& OpContext::labels(int i) const { return state_->input_of(node_, i).observed; }
std::span<const Id> OpContext::lengths(int i) const {
  const Features* features = state_->input_of(node_, i).features;
  return features != nullptr ? std::span<const Id>(features->lengths) : std::span<const Id>();
}
bool OpContext::is_trainable(int i) const { return state_->input_of(node_, i).trainable; }
bool OpContext::training() const { return state_->training; }
Random OpContext::random(Index batch_row) const {
  const Index place = state_->places.empty() ? batch_row : state_->places[batch_row];
  return state_->step_random.fork(static_cast<std::uint64_t>(node_) << 40 | place);
}
Random OpContext::shared_random() const {
  return state_->step_random.fork(~static_cast<std::uint64_t>(node_));
}
Index OpContext::batch_rows() const { return state_->batch_rows; }
Executor& OpContext::executor() const { return *state_->executor; }

const Presence& RouteContext::output() const { return state().nodes[node()].presence; }
Presence& RouteContext::presence(int i) const { return state().input_of(node(), i).presence; }
void RouteContext::skip(int i) const { state().nodes[node()].skipped_inputs[i] = true; }

MatrixView ForwardContext::output() const { return state().nodes[node()].value; }
bool ForwardContext::is_skipped(int i) const { return state().nodes[node()].skips(i); }
bool ForwardContext::is_present(Index row) const {
  return training() && state().nodes[node()].presence.has_row(row);
}

ConstMatrixView BackwardContext::output() const { return state().nodes[node()].value; }
ConstMatrixView BackwardContext::output_gradient() const { return state().nodes[node()].gradient; }
const Presence& BackwardContext::output_presence() const { return state().nodes[node()].presence; }

bool BackwardContext::wants(int i) const {
  const NodeState& self = state().nodes[node()];
  return state().input_of(node(), i).takes_gradient() && !self.skipped_inputs[i] &&
         self.op->is_differentiable(i);
}
GradientTarget BackwardContext::gradient(int i) const {
  return state().input_of(node(), i).gradient_target();
}
MatrixView BackwardContext::zeroed_gradient(int i) const {
  return state().input_of(node(), i).zeroed_gradient();
}

void BackwardContext::give_rows(int i, const GradientRows& rows) const {
  NodeState& input = state().input_of(node(), i);
  const Parameter* parameter = input.definition->parameter.get();
  if (parameter != nullptr && parameter->layout().units == Units::rows) {
    input.gradient_rows.push_back(&rows);
    return;
  }
  const MatrixView target = input.zeroed_gradient();
  const std::span<const Id> units = rows.units();
  executor().for_ranges(
      std::ssize(units), target.cols, [&](Index begin, Index end, Worker& worker) {
        float* scratch = worker.scratch(0, 1, target.cols).data;
        for (Index k = begin; k < end; ++k) {
          scale_into(worker.isa(), target.row(units[k]), rows.row(k, scratch, worker.kernels()), 1,
                     target.cols, true);
        }
      });
}

}  // namespace lacuna
