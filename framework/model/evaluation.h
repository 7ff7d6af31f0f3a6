#pragma once

#include <lacuna/metrics/scores.h>
#include <lacuna/model/model.h>

#include <optional>
#include <span>
#include <vector>

namespace lacuna {

/// One head's outputs at the observed labels of some rows, task by task.
struct HeadOutcomes {
  std::vector<Index> starts;  ///< Task t has the labels from starts[t] up to starts[t + 1].
  std::vector<float> labels;
  std::vector<Censor> censors;
  std::vector<float> losses;
  Matrix outputs;
  std::vector<bool> weighted;  ///< Whether each label's weight is above 0.

  TaskLabels labels_of(Index task) const;
  ConstMatrixView outputs_of(Index task, Index width) const;
};

/// The labels that a task needs to count in a mean over tasks.
struct MeanFilter {
  Index min_labels = 1;  ///< Among the scored rows; of each class, for a binary task.
  Index min_training_labels = 0;
};

/// How a model did on some rows.
struct Evaluation {
  Scores scores;
  /// The unweighted loss for each label, on average; nothing without labels.
  std::optional<double> loss;
  /// What the best epoch is chosen by: the tasks' relative errors, each bounded, and averaged by
  /// the root of their labels. It is 0 if perfect, 1 for constant predictions, and at most 2.
  std::optional<double> error;
  std::vector<std::vector<std::optional<double>>> relative_errors;  ///< By head and task.
  std::vector<HeadOutcomes> outcomes;
};

/// Runs the model on the observed labels of these rows, and nowhere else.
Evaluation evaluate(const Model& model, const Dataset& dataset, std::span<const Index> rows,
                    Executor& executor, MeanFilter filter = {});

/// The two halves of `evaluate`, between which an ensemble averages.
std::vector<HeadOutcomes> collect_outcomes(const Model& model, const Dataset& dataset,
                                           std::span<const Index> rows, Executor& executor);
Evaluation assess_outcomes(std::span<const ModelHead> heads, std::vector<HeadOutcomes> outcomes,
                           Executor& executor, MeanFilter filter = {});

}  // namespace lacuna
