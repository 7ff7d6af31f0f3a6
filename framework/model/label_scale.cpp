#include <lacuna/metrics/regression.h>
#include <lacuna/model/label_scale.h>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace lacuna {

LabelScale::LabelScale(Options& options)
    : standardize_(options.flag("standardize", true, "train on labels of mean 0 and deviation 1")),
      transform_(options.choice("transform", {"none", "log", "log10"}, "applied to labels first")),
      log_of_base_(transform_ == "none" ? 0 : (transform_ == "log" ? 1 : std::numbers::ln10)) {
  offset_ = options.number("offset", 0, "added before the logarithm, so that labels may be 0");
  if (offset_ != 0 && log_of_base_ == 0) {
    options.fail("offset", "an offset belongs to a logarithm; add transform: log, or remove it");
  }
}

std::optional<std::string> LabelScale::reject(float label) const {
  if (log_of_base_ == 0 || label + offset_ > 0) return std::nullopt;
  return fmt::format("{} has no logarithm; set the head's offset above {}, or remove its transform",
                     label, 0 - label);
}

double LabelScale::transform(double label) const {
  return log_of_base_ == 0 ? label : std::log(label + offset_) / log_of_base_;
}

double LabelScale::untransform(double value) const {
  return log_of_base_ == 0 ? value : std::exp(value * log_of_base_) - offset_;
}

std::vector<double> LabelScale::fit(const TaskLabels& labels) const {
  const auto count = static_cast<double>(std::max<Index>(labels.size(), 1));
  double mean = 0;
  for (const float label : labels.values) mean += transform(label);
  mean /= count;
  if (!standardize_) return {0, 1, mean};
  double variance = 0;
  for (const float label : labels.values) variance += std::pow(transform(label) - mean, 2) / count;
  const bool constant =
      std::ranges::adjacent_find(labels.values, std::not_equal_to()) == labels.values.end();
  return {mean, constant || variance == 0 ? 1 : std::sqrt(variance), mean};
}

void LabelScale::to_targets(const Task& task, std::span<float> labels) const {
  const double centre = task.head_state[0];
  const double factor = 1 / spread(task);
  for (float& label : labels) label = static_cast<float>((transform(label) - centre) * factor);
}

float LabelScale::to_label(const Task& task, float output) const {
  constexpr double kLargest = std::numeric_limits<float>::max();
  return static_cast<float>(
      std::clamp(untransform(unstandardize(task, output)), -kLargest, kLargest));
}

Assessment LabelScale::assess(const Task& task, ConstMatrixView outputs,
                              const TaskLabels& labels) const {
  std::vector<float> predicted;
  std::vector<float> actual;
  for (Index i = 0; i < labels.size(); ++i) {
    if (labels.censors[i] != Censor::exact) continue;
    predicted.push_back(static_cast<float>(unstandardize(task, outputs(i, 0))));
    actual.push_back(static_cast<float>(transform(labels.values[i])));
  }
  Assessment result;
  const Metric error = rmse(predicted, actual);
  result.scores.add("rmse", error);
  result.scores.add("mae", mae(predicted, actual));
  result.scores.add("r2", r2(predicted, actual));
  result.scores.add("pearson", pearson(predicted, actual));
  result.scores.add("spearman", spearman(predicted, actual));
  if (log_of_base_ != 0) {
    result.scores.scale =
        offset_ == 0 ? transform_ : fmt::format("{}(label + {})", transform_, offset_);
  }
  const std::vector<float> training_mean(actual.size(), static_cast<float>(task.head_state[2]));
  result.relative_error = error_ratio(error, rmse(training_mean, actual));
  return result;
}

}  // namespace lacuna
