#pragma once

#include <lacuna/graph/gradient_sum.h>
#include <lacuna/graph/graph.h>
#include <lacuna/graph/observed_labels.h>

#include <deque>
#include <memory>
#include <optional>
#include <vector>

namespace lacuna {

constexpr std::string_view kUseItInALoss = "use it in a loss that is given to Graph::minimize";

/// What a Pass holds for one node.
struct NodeState {
  const Graph::Definition* definition = nullptr;
  std::unique_ptr<Op> op;
  Index rows = 0;

  // What was fed, and the copies that `feed` makes of single inputs.
  const Features* features = nullptr;
  const Labels* labels = nullptr;
  Features copied_features;
  Labels copied_labels;
  ObservedLabels observed;

  // The plan for this batch.
  Presence presence;
  bool trainable = false;
  bool needed = false;
  std::vector<bool> skipped_inputs;
  bool read_whole = false;  // beyond its present cells, as through a stop-gradient

  Matrix value;
  bool computed = false;
  bool partial = false;  // computed without a skipped input, so only the present cells are right

  Matrix gradient;
  bool has_dense_gradient = false;
  std::vector<const GradientRows*> gradient_rows;  // a parameter's, from the ops that use it
  std::optional<GradientSum> merged_rows;
  ChosenUnits chosen_units;
  std::string advice;

  Index cols() const { return definition->shape.cols; }
  bool takes_gradient() const { return trainable && !presence.is_absent(); }
  bool reaches_a_loss() const {
    return !presence.is_absent() || presence.reason() != Reason::no_path;
  }
  /// Why its gradient, or a part of it, is absent.
  Reason reason() const {
    return !trainable && reaches_a_loss() ? Reason::frozen : presence.reason();
  }
  bool skips(int input) const { return skipped_inputs[input] && !read_whole; }
  ConstMatrixView view() const;
  GradientTarget gradient_target();
  MatrixView zeroed_gradient();
};

/// The inside of a Pass, which the op contexts read.
struct PassState {
  const Graph* graph;
  Executor* executor;
  std::deque<NodeState> nodes;
  Index batch_rows = 0;
  bool training = false;
  Random step_random{0};
  std::span<const Index> places;

  NodeState& input_of(int node, int i) { return nodes[nodes[node].definition->inputs[i]]; }
  Index rows_of(const Shape& shape) const {
    if (shape.is_fixed()) return shape.rows;
    return shape.rows *
           (shape.per == Shape::Per::row ? batch_rows : nodes[shape.labels].observed.size());
  }
};

class Pass;

/// The inside of a pass. Throws InputError unless `forward` has run on what it was fed.
const PassState& routed_state(const Pass& pass);

/// Turns what the ops gave a node into a Gradient, cut into the units of `layout`.
Gradient collect_gradient(NodeState& node, UnitLayout layout, Executor& executor);

}  // namespace lacuna
