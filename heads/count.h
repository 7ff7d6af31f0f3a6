#pragma once

#include <lacuna/core/options.h>
#include <lacuna/metrics/regression.h>
#include <lacuna/model/loss.h>
#include <lacuna/model/onnx/head.h>
#include <lacuna/model/value_scores.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lacuna {

/// A number of events. The output is the logarithm of the expected count, which is predicted.
class CountHead final : public Head, public OnnxHead {
 public:
  explicit CountHead(Options& /*options*/) {}

  LabelKind label_kind() const override { return LabelKind::count; }
  std::string_view output_kind() const override { return output_kind::kLogRate; }
  std::string_view default_loss() const override { return "poisson"; }

  /// The mean, as if one more label were a half, so that it is never 0.
  std::vector<double> fit(const Task&, const TaskLabels& labels) const override {
    return {std::accumulate(labels.values.begin(), labels.values.end(), 0.5) /
            static_cast<double>(labels.size() + 1)};
  }

  bool accepts_state(const Task& task) const override {
    return std::ranges::min(task.head_state) > 0;
  }

  void initialize_bias(const Task& task, const TaskLabels&, std::span<float> bias) const override {
    bias[0] = static_cast<float>(std::log(task.head_state[0]));
  }

  void predict(const Task&, ConstMatrixView outputs, MatrixView predictions) const override {
    for (Index r = 0; r < outputs.rows; ++r) {
      predictions(r, 0) = std::exp(std::clamp(outputs(r, 0), -kLimit, kLimit));
    }
  }

  /// The mean count.
  void average(const Task&, std::span<const MemberOutputs> members,
               MatrixView outputs) const override {
    const Matrix mean = mean_prediction(members, 1);
    for (Index r = 0; r < outputs.rows; ++r) outputs(r, 0) = std::log(mean(r, 0));
  }

  Assessment assess(const Task& task, ConstMatrixView outputs,
                    const TaskLabels& labels) const override {
    std::vector<float> rates(outputs.rows);
    predict(task, outputs, {rates.data(), outputs.rows, 1});
    Assessment result;
    result.scores.add("poisson_deviance",
                      poisson_deviance(at_exact(rates, labels), at_exact(labels.values, labels)));
    add_value_scores(result.scores, rates, labels);
    result.relative_error =
        relative_to_constant(poisson_deviance, rates, task.head_state[0], labels);
    return result;
  }

  OnnxTensor to_onnx(OnnxBuilder& onnx, const AlikeTasks&,
                     const OnnxTensor& outputs) const override {
    return onnx.op("Exp", {onnx.clip(outputs, kLimit)});
  }

 private:
  static constexpr float kLimit = 80;  // keeps the rate positive and finite
};

}  // namespace lacuna
