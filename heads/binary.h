#pragma once

#include <lacuna/compute/math.h>
#include <lacuna/core/options.h>
#include <lacuna/metrics/classification.h>
#include <lacuna/model/class_scores.h>
#include <lacuna/model/loss.h>
#include <lacuna/model/onnx/head.h>

#include <algorithm>
#include <cmath>

namespace lacuna {

/// Yes or no. Predicts the probability of yes.
class BinaryHead final : public Head, public OnnxHead {
 public:
  explicit BinaryHead(Options& /*options*/) {}

  LabelKind label_kind() const override { return LabelKind::binary; }
  std::string_view output_kind() const override { return output_kind::kLogit; }
  std::string_view default_loss() const override { return "binary_cross_entropy"; }

  std::vector<double> fit(const Task&, const TaskLabels& labels) const override {
    return class_priors(labels, 2);
  }

  bool accepts_state(const Task& task) const override {
    return std::ranges::min(task.head_state) > 0;
  }

  void initialize_bias(const Task& task, const TaskLabels&, std::span<float> bias) const override {
    bias[0] = static_cast<float>(std::log(task.head_state[1] / task.head_state[0]));
  }

  void predict(const Task&, ConstMatrixView outputs, MatrixView predictions) const override {
    for (Index r = 0; r < outputs.rows; ++r) predictions(r, 0) = simd::sigmoid(outputs(r, 0));
  }

  /// The mean probability.
  void average(const Task&, std::span<const MemberOutputs> members,
               MatrixView outputs) const override {
    for (Index r = 0; r < outputs.rows; ++r) {
      const auto chance = [&](double sign) {
        return mean_over(members, [&](const MemberOutputs& member) {
          return 1 / (1 + std::exp(-sign * member.outputs(r, 0)));
        });
      };
      outputs(r, 0) = finite_log(chance(1)) - finite_log(chance(-1));
    }
  }

  Assessment assess(const Task& task, ConstMatrixView outputs,
                    const TaskLabels& labels) const override {
    std::vector<float> probabilities(outputs.rows);
    predict(task, outputs, {probabilities.data(), outputs.rows, 1});
    const Metric auc = roc_auc(probabilities, labels.values);
    const Metric loss = log_loss(probabilities, labels.values);
    Assessment result;
    TaskScores& scores = result.scores;
    scores.positives = std::ranges::count(labels.values, 1.0F);
    scores.support = std::min(*scores.positives, labels.size() - *scores.positives);
    scores.add("roc_auc", auc);
    scores.add("average_precision", average_precision(probabilities, labels.values));
    scores.add("log_loss", loss);
    scores.add("accuracy", accuracy(probabilities, labels.values));
    scores.add("f1", f1(probabilities, labels.values));
    scores.add("mcc", mcc(probabilities, labels.values));
    scores.add("calibration_error", calibration_error(probabilities, labels.values));

    // Mostly the ranking, which users look at; the log loss decides once that is perfect.
    constexpr double kShareOfRanking = 0.9;
    const auto relative_loss = error_ratio(loss, prior_log_loss(labels, task.head_state));
    if (auc.value && relative_loss) {
      result.relative_error = std::lerp(*relative_loss, 2 * (1 - *auc.value), kShareOfRanking);
    }
    return result;
  }

  OnnxTensor to_onnx(OnnxBuilder& onnx, const AlikeTasks&,
                     const OnnxTensor& outputs) const override {
    // A runtime's own sigmoid may be coarse near 0, where the rare tasks are ranked.
    const OnnxTensor odds_against = onnx.op("Exp", {onnx.op("Neg", {outputs})});
    return onnx.op("Reciprocal", {onnx.op("Add", {odds_against, onnx.scalar(1)})});
  }
};

}  // namespace lacuna
