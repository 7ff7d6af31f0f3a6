#pragma once

#include <lacuna/core/value.h>
#include <lacuna/metrics/metric.h>

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace lacuna {

/// How one task did on one set of rows.
struct TaskScores {
  std::string task;
  Index labels = 0;
  Index censored = 0;  ///< Labels that are bounds, and so were not scored as exact.
  std::vector<std::pair<std::string, Metric>> metrics;
  std::string scale;               ///< Empty for the label's own unit, or for example "log10".
  std::optional<Index> positives;  ///< Of a binary task.
  /// What `min_labels` is compared with, if not the exact labels: a binary task's rarer class.
  std::optional<Index> support;

  void add(std::string name, Metric metric);
  /// The metric of that name, or nullptr.
  const Metric* find(std::string_view name) const;
  /// Whether the task has enough labels to count in a mean.
  bool counts(Index min_labels) const { return support.value_or(labels - censored) >= min_labels; }
};

/// A mean over tasks. It has no value if it covers none.
struct MeanScore {
  std::optional<double> value;
  Index tasks = 0;
};

struct HeadScores {
  std::string name;
  std::vector<TaskScores> tasks;

  /// Over the tasks that count, and for which the metric has a value.
  MeanScore mean(std::string_view metric, Index min_labels) const;
  /// Every metric that a task has, in the order of first appearance.
  std::vector<std::string> metric_names() const;
};

/// How a model did on one set of rows.
struct Scores {
  std::vector<HeadScores> heads;
  Index min_labels = 1;

  /// One split of metrics.json. `reasons` explains each null, and `covered` gives the number of
  /// tasks in each mean:
  ///
  ///     tasks: {TASK: {head, labels, [positives, censored, support, scale], METRIC..., [reasons]}}
  ///     heads: {HEAD: {tasks, labels, METRIC..., covered: {METRIC: n}, [reasons]}}
  ///     min_labels: n
  Value to_value() const;
};

/// False for losses and errors. Nothing for a metric with no better end, such as a coverage.
std::optional<bool> higher_is_better(std::string_view metric);

/// A table for each head of `Scores::to_value()`. A head with more than `most_rows` tasks shows its
/// quartiles, and its best and worst tasks by its first metric, in place of every task.
std::string format_scores(const Value& scores, Index most_rows = 20);

}  // namespace lacuna
