#pragma once

#include <lacuna/graph/gradient_sum.h>
#include <lacuna/model/model.h>
#include <lacuna/train/tally.h>

#include <span>
#include <vector>

namespace lacuna {

/// Decides how tasks share the trunk. This base is the plain weighted sum. A balancer adds no term
/// for an absent task, and leaves that task's state alone.
class TaskBalancer {
 public:
  virtual ~TaskBalancer() = default;

  /// Called once for each head, in order, before training. Returns a node like `head.losses`, which
  /// is then weighted and minimised. It may add parameters to the graph.
  virtual Node balance(const ModelHead& head) { return head.losses; }

  /// If true, each head is run backward on its own, and `combine` joins the results.
  virtual bool separates_heads() const { return false; }
  /// Fills `total`, which is empty, from `by_head[head][parameter]`. They are the gradients of the
  /// whole batch, after accumulation.
  virtual void combine(std::span<const std::vector<GradientSum>> /*by_head*/,
                       std::span<GradientSum> /*total*/, Random /*random*/,
                       Executor& /*executor*/) {}

  virtual void end_epoch(std::span<const HeadTally> /*heads*/) {}
  virtual void archive(Archive& /*archive*/) {}
};

}  // namespace lacuna
