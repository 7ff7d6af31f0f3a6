#pragma once

#include <lacuna/data/label_counts.h>
#include <lacuna/graph/gradient_sum.h>
#include <lacuna/train/distributed/gradient_exchange.h>
#include <lacuna/train/distributed/share.h>
#include <lacuna/train/tally.h>

#include <span>
#include <vector>

namespace lacuna {

/// What the ranks tell each other in one step, in the order of these methods.
class SharedStep {
 public:
  /// `dataset` is this rank's share. A step sums `sets` gradients for each parameter.
  SharedStep(const Dataset& dataset, std::span<Parameter* const> parameters, Index sets,
             Collective& ranks, Executor& executor);

  /// Finds this rank's rows in a batch, and counts the labels of the whole batch.
  void start(std::span<const Index> batch, LabelCounts& counts);
  /// As the share numbers them. There may be none.
  std::span<const Index> rows() const { return rows_; }
  /// Where those are in the batch.
  std::span<const Index> places() const { return places_; }

  /// Notes the loss of each label of one head, in some of those rows.
  void note_losses(Index head, const ObservedLabels& labels, const float* losses);
  /// Adds every rank's losses to the tallies, and returns the sum of their objectives.
  double sum_losses(double objective, std::span<HeadTally> tallies);

  /// The sums over all ranks, valid until the next step.
  std::span<Gradient> sum(std::span<const Gradient> own) { return exchange_.sum(own); }
  /// Replaces each of `sets[set][parameter]` by its sum over all ranks.
  void sum(std::span<std::vector<GradientSum>> sets);

 private:
  struct TaskLoss {
    Id head;
    Id task;
    Index labels;
    double sum;
  };

  std::vector<Id> list_labelled_tasks() const;

  const Dataset* dataset_;
  Collective* ranks_;
  Executor* executor_;
  GradientExchange exchange_;
  std::vector<Index> rows_;
  std::vector<Index> places_;
  std::vector<Labels> masks_;  // which labels the whole batch has, without their values
  std::vector<TaskLoss> losses_;
};

}  // namespace lacuna
