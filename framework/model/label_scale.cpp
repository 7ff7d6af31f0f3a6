#include <lacuna/metrics/regression.h>
#include <lacuna/model/label_scale.h>
#include <lacuna/model/value_scores.h>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace lacuna {
namespace {

float to_finite_float(double value) {
  constexpr double kLargest = std::numeric_limits<float>::max();
  return static_cast<float>(std::clamp(value, -kLargest, kLargest));
}

}  // namespace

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
  double variance = 0;
  for (const float label : labels.values) variance += std::pow(transform(label) - mean, 2) / count;
  const bool constant =
      std::ranges::adjacent_find(labels.values, std::not_equal_to()) == labels.values.end();
  const double deviation = constant || variance == 0 ? 1 : std::sqrt(variance);
  return {standardize_ ? mean : 0, standardize_ ? deviation : 1, mean, deviation};
}

void LabelScale::to_targets(const Task& task, std::span<float> labels) const {
  const double centre = task.head_state[0];
  const double factor = 1 / spread(task);
  for (float& label : labels) label = static_cast<float>((transform(label) - centre) * factor);
}

std::vector<float> LabelScale::transform(std::span<const float> labels) const {
  std::vector<float> values(labels.begin(), labels.end());
  for (float& value : values) value = static_cast<float>(transform(value));
  return values;
}

std::vector<float> LabelScale::unstandardize(const Task& task, ConstMatrixView outputs) {
  std::vector<float> values(outputs.rows);
  for (Index r = 0; r < outputs.rows; ++r) {
    values[r] = to_finite_float(unstandardize(task, outputs(r, 0)));
  }
  return values;
}

float LabelScale::to_label(const Task& task, float output) const {
  return to_finite_float(untransform(unstandardize(task, output)));
}

float LabelScale::label_deviation(const Task& task, const Normal& target) const {
  const double deviation = target.deviation * spread(task);
  if (log_of_base_ == 0) return to_finite_float(deviation);
  // The log-normal's exp(m + s²/2) √(exp(s²) − 1), in a form that never gives 0 times infinity.
  const double variance = std::pow(deviation * log_of_base_, 2);
  return to_finite_float(std::exp(unstandardize(task, target.mean) * log_of_base_ + variance) *
                         std::sqrt(-std::expm1(-variance)));
}

Assessment LabelScale::assess(const Task& task, ConstMatrixView outputs,
                              const TaskLabels& labels) const {
  const std::vector<float> predicted = unstandardize(task, outputs);
  const std::vector<float> values = transform(labels.values);
  const TaskLabels actual{values, labels.censors};
  Assessment result;
  add_value_scores(result.scores, predicted, actual);
  if (log_of_base_ != 0) {
    result.scores.scale =
        offset_ == 0 ? transform_ : fmt::format("{}(label + {})", transform_, offset_);
  }
  result.relative_error = relative_to_constant(rmse, predicted, task.head_state[2], actual);
  return result;
}

}  // namespace lacuna
