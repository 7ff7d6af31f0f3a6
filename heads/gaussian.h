#pragma once

#include <lacuna/heads/scaled.h>
#include <lacuna/model/normal.h>
#include <lacuna/model/onnx/head.h>
#include <lacuna/model/value_scores.h>

#include <cmath>

namespace lacuna {

/// A real number and its uncertainty: a normal distribution on the transformed scale. Under a
/// logarithm the label is log-normal, and the columns are its median and its standard deviation.
class GaussianHead final : public ScaledHead, public OnnxHead {
 public:
  using ScaledHead::ScaledHead;

  std::string_view output_kind() const override { return output_kind::kNormal; }
  std::string_view default_loss() const override { return "gaussian"; }
  Index outputs(const Task&) const override { return 2; }
  std::vector<std::string> extra_columns(const Task&) const override { return {"std"}; }

  void initialize_bias(const Task& task, const TaskLabels&, std::span<float> bias) const override {
    bias[0] = LabelScale::mean_target(task);
    bias[1] = static_cast<float>(Normal::raw_deviation(LabelScale::target_deviation(task)));
  }

  void predict(const Task& task, ConstMatrixView outputs, MatrixView predictions) const override {
    for (Index r = 0; r < outputs.rows; ++r) {
      predictions(r, 0) = scale().to_label(task, outputs(r, 0));
      predictions(r, 1) = scale().label_deviation(task, Normal::from_outputs(outputs.row(r)));
    }
  }

  /// The normal distribution with the mean and the variance of the members' mixture.
  void average(const Task& task, std::span<const MemberOutputs> members,
               MatrixView outputs) const override {
    ScaledHead::average(task, members, outputs.col_range(0, 1));
    for (Index r = 0; r < outputs.rows; ++r) {
      const double variance = mean_over(members, [&](const MemberOutputs& member) {
        const Normal own = Normal::from_outputs(member.outputs.row(r));
        const double away = LabelScale::restandardize(*member.task, task, own.mean) - outputs(r, 0);
        const double deviation =
            own.deviation * LabelScale::spread(*member.task) / LabelScale::spread(task);
        return away * away + deviation * deviation;
      });
      outputs(r, 1) = static_cast<float>(Normal::raw_deviation(std::sqrt(variance)));
    }
  }

  Assessment assess(const Task& task, ConstMatrixView outputs,
                    const TaskLabels& labels) const override {
    constexpr double kHalfWidthOf90 = 1.6448536269514722;
    std::vector<float> targets(labels.values.begin(), labels.values.end());
    to_targets(task, targets);
    const Normal constant{LabelScale::mean_target(task), LabelScale::target_deviation(task)};
    std::vector<float> lower(outputs.rows);
    std::vector<float> upper(outputs.rows);
    double surprise = 0;
    double constant_surprise = 0;
    for (Index i = 0; i < outputs.rows; ++i) {
      const Normal normal = Normal::from_outputs(outputs.row(i));
      lower[i] = static_cast<float>(normal.mean - kHalfWidthOf90 * normal.deviation);
      upper[i] = static_cast<float>(normal.mean + kHalfWidthOf90 * normal.deviation);
      surprise += normal.surprise(targets[i], labels.censors[i]).value;
      constant_surprise += constant.surprise(targets[i], labels.censors[i]).value;
      // A density depends on the unit; the mass of a tail does not.
      if (labels.censors[i] != Censor::exact) continue;
      surprise += std::log(LabelScale::spread(task));
      constant_surprise += std::log(LabelScale::spread(task));
    }
    Assessment result = scale().assess(task, outputs, labels);
    const auto count = static_cast<double>(labels.size());
    result.scores.add("nll",
                      count > 0 ? Metric::of(surprise / count) : *unscorable(lower, targets));
    add_coverage(result.scores, 0.9, lower, upper, {targets, labels.censors});
    // For a calibrated model this is its deviation over the constant's, like a ratio of RMSEs.
    if (count > 0) result.relative_error = std::exp((surprise - constant_surprise) / count);
    return result;
  }

  OnnxTensor to_onnx(OnnxBuilder& onnx, const AlikeTasks& tasks,
                     const OnnxTensor& outputs) const override {
    const OnnxTensor means = onnx.take(outputs, {0});
    return onnx.concat(
        {onnx_labels(onnx, tasks, scale(), means),
         onnx_label_deviations(onnx, tasks, scale(), means, onnx.take(outputs, {1}))});
  }
};

}  // namespace lacuna
