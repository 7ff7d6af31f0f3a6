#include <lacuna/metrics/classification.h>
#include <lacuna/model/class_scores.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace lacuna {

std::vector<double> class_priors(const TaskLabels& labels, Index classes) {
  constexpr double kExtra = 0.5;
  std::vector<double> priors(classes, kExtra);
  for (const float label : labels.values) priors.at(static_cast<std::size_t>(label)) += 1;
  const double total = static_cast<double>(labels.size()) + kExtra * static_cast<double>(classes);
  for (double& prior : priors) prior /= total;
  return priors;
}

void choose_classes(MatrixView predictions) {
  for (Index r = 0; r < predictions.rows; ++r) {
    const std::span<const float> probabilities(predictions.row(r) + 1, predictions.cols - 1);
    predictions(r, 0) =
        static_cast<float>(std::ranges::max_element(probabilities) - probabilities.begin());
  }
}

float finite_log(double probability) {
  return static_cast<float>(
      std::log(std::max<double>(probability, std::numeric_limits<float>::min())));
}

Metric prior_log_loss(const TaskLabels& labels, std::span<const double> priors) {
  double sum = 0;
  for (const float label : labels.values) sum -= std::log(priors[static_cast<std::size_t>(label)]);
  return Metric::of(sum / static_cast<double>(labels.size()));
}

Assessment assess_classes(ConstMatrixView probabilities, const TaskLabels& labels,
                          std::span<const double> priors) {
  Assessment result;
  const Metric loss = log_loss(probabilities, labels.values);
  result.scores.add("log_loss", loss);
  result.scores.add("accuracy", accuracy(probabilities, labels.values));
  result.scores.add("roc_auc", roc_auc(probabilities, labels.values));
  result.scores.add("f1", f1(probabilities, labels.values));
  result.scores.add("mcc", mcc(probabilities, labels.values));
  result.scores.add("calibration_error", calibration_error(probabilities, labels.values));
  result.relative_error = error_ratio(loss, prior_log_loss(labels, priors));
  return result;
}

}  // namespace lacuna
