#pragma once

#include <lacuna/core/index_set.h>
#include <lacuna/data/dataset.h>

#include <span>
#include <vector>

namespace lacuna {

/// What the sum of a batch's weighted losses is divided by.
enum class Reduction {
  rows,    ///< The rows that have a label.
  labels,  ///< The observed labels.
  tasks,   ///< For each task, that task's labels.
};

/// The counts behind a Reduction, over a whole batch. Labels of weight 0 do not count. A batch that
/// is run in parts gives every part the counts of the whole.
class LabelCounts {
 public:
  explicit LabelCounts(Reduction reduction = Reduction::rows) : reduction_(reduction) {}

  /// Counts some rows of these heads' labels.
  void count(std::span<const Labels* const> heads, std::span<const Index> rows);

  Index divisor(Index head, Index task) const {
    return reduction_ == Reduction::tasks ? per_task_[first_task_[head] + task] : total_;
  }

 private:
  Index count_row(const Labels& labels, Index row, Index first_task);

  Reduction reduction_;
  Index total_ = 0;
  std::vector<Index> first_task_;  // tasks are numbered across heads
  std::vector<Index> per_task_;
  IndexSet counted_tasks_;
};

}  // namespace lacuna
