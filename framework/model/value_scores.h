#pragma once

#include <lacuna/model/head.h>

#include <functional>
#include <vector>

// Scores of predicted values, one for each label, where some labels may be censored.
namespace lacuna {

/// Those of `values` whose label is exact.
std::vector<float> at_exact(std::span<const float> values, const TaskLabels& labels);

/// Adds RMSE, MAE, R² and the correlations, over the exact labels.
void add_value_scores(TaskScores& scores, std::span<const float> predictions,
                      const TaskLabels& labels);

/// The share of the exact labels that lie in their interval, as `coverage_90` for a `level` of 0.9.
void add_coverage(TaskScores& scores, double level, std::span<const float> lower,
                  std::span<const float> upper, const TaskLabels& labels);

/// An error of predictions, given first, at labels.
using ErrorMetric = std::function<Metric(std::span<const float>, std::span<const float>)>;

/// An error over all labels, in which a prediction on the allowed side of a bound is right. Leaving
/// the bounds out would favour a model that never predicts beyond them.
Metric one_sided(const ErrorMetric& error, std::span<const float> predictions,
                 const TaskLabels& labels);

/// The one-sided error of `predictions` over that of always predicting `constant`.
std::optional<double> relative_to_constant(const ErrorMetric& error,
                                           std::span<const float> predictions, double constant,
                                           const TaskLabels& labels);

}  // namespace lacuna
