#pragma once

#include <lacuna/data/batcher.h>
#include <lacuna/graph/pass.h>
#include <lacuna/train/balancer.h>

#include <memory>
#include <span>
#include <vector>

namespace lacuna {

class Collective;
class SharedStep;

/// Computes the gradients of one step's rows: in parts if they are accumulated, and through the
/// balancer. The result does not depend on the parts, apart from rounding.
class BatchGradients {
 public:
  /// Sets the graph's objective, so make it before the Optimizer.
  BatchGradients(Model& model, const Dataset& dataset, TaskBalancer& balancer, Reduction reduction,
                 Index part_rows, Executor& executor);
  BatchGradients(BatchGradients&&) noexcept;
  ~BatchGradients();

  /// From now on it computes this rank's rows of each step, and returns the sums over all ranks.
  void join(Collective& ranks, const Dataset& share);

  /// Valid until the next call. Throws NonFinite, naming the task, for a loss that is not finite.
  std::span<Gradient> compute(std::span<const Index> rows, Index step);

  /// Of the latest step.
  double objective() const { return objective_; }
  std::span<HeadTally> tallies() { return tallies_; }
  std::span<const HeadTally> tallies() const { return tallies_; }

 private:
  std::span<Gradient> compute_across_ranks(std::span<const Index> batch, Index step);
  void compute_parts(std::span<const Index> rows, Index step);
  std::span<Gradient> combine_parts(Index step);
  void forward(std::span<const Index> rows, Index first_place, Index step);
  void accumulate(std::span<const Gradient> gradients, std::vector<GradientSum>& sums);
  [[noreturn]] void fail_non_finite(Index step);

  const Model* model_;
  TaskBalancer* balancer_;
  Executor* executor_;
  Index part_rows_;
  Batcher batcher_;
  Pass pass_;
  std::vector<Node> objectives_;
  std::vector<const Labels*> labels_;
  LabelCounts counts_;
  std::vector<Index> places_;
  std::vector<HeadTally> tallies_;
  double objective_ = 0;
  std::vector<GradientSum> total_;
  std::vector<std::vector<GradientSum>> by_head_;
  std::vector<Gradient> gradients_;
  std::unique_ptr<SharedStep> shared_;
};

}  // namespace lacuna
