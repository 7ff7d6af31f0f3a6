#include <lacuna/metrics/regression.h>
#include <lacuna/model/value_scores.h>

#include <fmt/core.h>

namespace lacuna {

std::vector<float> at_exact(std::span<const float> values, const TaskLabels& labels) {
  std::vector<float> exact;
  for (Index i = 0; i < labels.size(); ++i) {
    if (labels.censors[i] == Censor::exact) exact.push_back(values[i]);
  }
  return exact;
}

void add_value_scores(TaskScores& scores, std::span<const float> predictions,
                      const TaskLabels& labels) {
  const std::vector<float> predicted = at_exact(predictions, labels);
  const std::vector<float> actual = at_exact(labels.values, labels);
  scores.add("rmse", rmse(predicted, actual));
  scores.add("mae", mae(predicted, actual));
  scores.add("r2", r2(predicted, actual));
  scores.add("pearson", pearson(predicted, actual));
  scores.add("spearman", spearman(predicted, actual));
}

void add_coverage(TaskScores& scores, double level, std::span<const float> lower,
                  std::span<const float> upper, const TaskLabels& labels) {
  scores.add(fmt::format("coverage_{:g}", 100 * level),
             interval_coverage(at_exact(lower, labels), at_exact(upper, labels),
                               at_exact(labels.values, labels)));
}

Metric one_sided(const ErrorMetric& error, std::span<const float> predictions,
                 const TaskLabels& labels) {
  std::vector<float> nearest(labels.values.begin(), labels.values.end());
  for (Index i = 0; i < labels.size(); ++i) {
    if (allows(labels.censors[i], predictions[i] - nearest[i])) nearest[i] = predictions[i];
  }
  return error(predictions, nearest);
}

std::optional<double> relative_to_constant(const ErrorMetric& error,
                                           std::span<const float> predictions, double constant,
                                           const TaskLabels& labels) {
  const std::vector<float> baseline(predictions.size(), static_cast<float>(constant));
  return error_ratio(one_sided(error, predictions, labels), one_sided(error, baseline, labels));
}

}  // namespace lacuna
