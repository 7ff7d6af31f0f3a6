#pragma once

#include <lacuna/data/dataset.h>
#include <lacuna/data/label_counts.h>
#include <lacuna/graph/column_index.h>

#include <vector>

namespace lacuna {

/// One head's labels in a batch, task by task and within a task by row. A node with a row for each
/// label has its rows in this order. Labels of weight 0 are left out.
struct ObservedLabels {
  /// Its columns are the tasks that have a label, and its places are the labels.
  ColumnIndex by_task;
  std::vector<float> values;
  std::vector<Censor> censors;
  /// Each label's factor in the objective: its weight over the reduction's count.
  std::vector<float> scales;

  Index size() const { return by_task.size(); }

  /// Indexes a batch's labels, with their weights as the scales.
  void assign(const Labels& labels);
  /// Divides the scales as `counts` says for this head.
  void normalize(const LabelCounts& counts, Index head);
};

}  // namespace lacuna
