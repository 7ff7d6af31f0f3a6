#pragma once

#include <lacuna/core/index_set.h>
#include <lacuna/graph/observed_labels.h>
#include <lacuna/train/archive.h>

#include <optional>
#include <string>
#include <vector>

namespace lacuna {

/// What training has seen of one head's tasks in this epoch. Losses are raw: neither weighted nor
/// balanced.
class HeadTally {
 public:
  explicit HeadTally(Index tasks) : loss_sums_(tasks), labels_(tasks) { start_step(); }

  void start_epoch();
  void start_step() { present_.reset(std::ssize(labels_)); }
  /// Adds one part of a batch, with a loss for each label.
  void add(const ObservedLabels& labels, const float* losses);
  /// The same for one task, with the sum of its losses.
  void add(Id task, Index labels, double loss_sum);

  /// The tasks with a label in the latest step, ascending.
  std::span<const Id> present() const { return present_.members(); }
  Index labels(Index task) const { return labels_[task]; }
  Index labels() const;
  /// The mean for each label; nothing without labels.
  std::optional<double> loss(Index task) const;
  std::optional<double> loss() const;

  void archive(Archive& archive, const std::string& name);

 private:
  std::vector<double> loss_sums_;
  std::vector<Index> labels_;
  IndexSet present_;
};

}  // namespace lacuna
