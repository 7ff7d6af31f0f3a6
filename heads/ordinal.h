#pragma once

#include <lacuna/compute/math.h>
#include <lacuna/core/options.h>
#include <lacuna/metrics/regression.h>
#include <lacuna/model/class_scores.h>
#include <lacuna/model/loss.h>
#include <lacuna/model/onnx/head.h>

#include <algorithm>
#include <cmath>

namespace lacuna {

/// One of several classes that have an order. Output k is the logit of going beyond class k, given
/// that it was reached (a continuation-ratio model), so any outputs give valid probabilities.
class OrdinalHead final : public Head, public OnnxHead {
 public:
  explicit OrdinalHead(Options& /*options*/) {}

  LabelKind label_kind() const override { return LabelKind::ordered_classes; }
  std::string_view output_kind() const override { return output_kind::kStepLogits; }
  std::string_view default_loss() const override { return "ordinal"; }
  Index outputs(const Task& task) const override { return std::max<Index>(classes(task) - 1, 1); }
  std::vector<std::string> extra_columns(const Task& task) const override { return task.classes; }

  std::vector<double> fit(const Task& task, const TaskLabels& labels) const override {
    return class_priors(labels, classes(task));
  }

  bool accepts_state(const Task& task) const override {
    return std::ranges::min(task.head_state) > 0;
  }

  void initialize_bias(const Task& task, const TaskLabels&, std::span<float> bias) const override {
    double beyond = 0;
    for (Index k = classes(task) - 2; k >= 0; --k) {
      beyond += task.head_state[k + 1];
      bias[k] = static_cast<float>(std::log(beyond / task.head_state[k]));
    }
  }

  void predict(const Task&, ConstMatrixView outputs, MatrixView predictions) const override {
    const Index last = predictions.cols - 2;
    for (Index r = 0; r < outputs.rows; ++r) {
      float reached = 1;
      for (Index k = 0; k <= last; ++k) {
        predictions(r, 1 + k) = k == last ? reached : reached * simd::sigmoid(-outputs(r, k));
        if (k < last) reached *= simd::sigmoid(outputs(r, k));
      }
    }
    choose_classes(predictions);
  }

  /// The mean probability of each class.
  void average(const Task& task, std::span<const MemberOutputs> members,
               MatrixView outputs) const override {
    const Matrix mean = mean_prediction(members, 1 + classes(task));
    fill(outputs, 0);
    for (Index r = 0; r < outputs.rows; ++r) {
      double beyond = 0;
      for (Index k = classes(task) - 2; k >= 0; --k) {
        beyond += mean(r, 2 + k);
        outputs(r, k) = finite_log(beyond) - finite_log(mean(r, 1 + k));
      }
    }
  }

  Assessment assess(const Task& task, ConstMatrixView outputs,
                    const TaskLabels& labels) const override {
    Matrix predictions(outputs.rows, 1 + classes(task));
    predict(task, outputs, predictions);
    std::vector<float> chosen(outputs.rows);
    std::vector<float> expected(outputs.rows);
    for (Index r = 0; r < outputs.rows; ++r) {
      chosen[r] = predictions(r, 0);
      for (Index k = 0; k < classes(task); ++k) {
        expected[r] += static_cast<float>(k) * predictions(r, 1 + k);
      }
    }
    Assessment result =
        assess_classes(predictions.view().col_range(1, classes(task)), labels, task.head_state);
    result.scores.add("mae", mae(chosen, labels.values));
    result.scores.add("spearman", spearman(expected, labels.values));
    return result;
  }

  OnnxTensor to_onnx(OnnxBuilder& onnx, const AlikeTasks& tasks,
                     const OnnxTensor& outputs) const override {
    if (classes(*tasks[0]) == 1) return onnx_classes(onnx, tasks, onnx.op("Softmax", {outputs}));
    // −ln P(k) is the surprise of passing each earlier class, and then of stopping.
    const OnnxTensor passing = onnx.op("Softplus", {onnx.op("Neg", {outputs})});
    const OnnxTensor reaching = onnx.op(
        "Pad", {onnx.op("CumSum", {passing, onnx.integer(2)}), onnx.integers({0, 0, 1, 0, 0, 0})});
    const OnnxTensor stopping =
        onnx.op("Pad", {onnx.op("Softplus", {outputs}), onnx.integers({0, 0, 0, 0, 0, 1})});
    const OnnxTensor surprise = onnx.op("Add", {reaching, stopping});
    return onnx_classes(onnx, tasks, onnx.op("Exp", {onnx.op("Neg", {surprise})}));
  }

 private:
  static Index classes(const Task& task) { return std::max<Index>(std::ssize(task.classes), 1); }
};

}  // namespace lacuna
