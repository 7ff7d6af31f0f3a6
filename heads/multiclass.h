#pragma once

#include <lacuna/core/options.h>
#include <lacuna/model/class_scores.h>
#include <lacuna/model/loss.h>
#include <lacuna/model/onnx/head.h>

#include <algorithm>
#include <cmath>

namespace lacuna {

/// One of several classes. Predicts the likeliest, and the probability of each.
class MulticlassHead final : public Head, public OnnxHead {
 public:
  explicit MulticlassHead(Options& /*options*/) {}

  LabelKind label_kind() const override { return LabelKind::classes; }
  std::string_view output_kind() const override { return output_kind::kClassLogits; }
  std::string_view default_loss() const override { return "softmax_cross_entropy"; }
  Index outputs(const Task& task) const override {
    return std::max<Index>(std::ssize(task.classes), 1);
  }
  std::vector<std::string> extra_columns(const Task& task) const override { return task.classes; }

  std::vector<double> fit(const Task& task, const TaskLabels& labels) const override {
    return class_priors(labels, task.outputs);
  }

  bool accepts_state(const Task& task) const override {
    return std::ranges::min(task.head_state) > 0;
  }

  void initialize_bias(const Task& task, const TaskLabels&, std::span<float> bias) const override {
    for (Index c = 0; c < task.outputs; ++c)
      bias[c] = static_cast<float>(std::log(task.head_state[c]));
  }

  void predict(const Task&, ConstMatrixView outputs, MatrixView predictions) const override {
    softmax_rows(outputs, predictions.col_range(1, predictions.cols - 1));
    choose_classes(predictions);
  }

  /// The mean probability of each class.
  void average(const Task&, std::span<const MemberOutputs> members,
               MatrixView outputs) const override {
    const Matrix mean = mean_prediction(members, 1 + std::ssize(members.front().task->classes));
    fill(outputs, 0);
    for (Index r = 0; r < outputs.rows; ++r) {
      for (Index c = 1; c < mean.cols(); ++c) outputs(r, c - 1) = finite_log(mean(r, c));
    }
  }

  Assessment assess(const Task& task, ConstMatrixView outputs,
                    const TaskLabels& labels) const override {
    Matrix probabilities(outputs.rows, outputs.cols);
    softmax_rows(outputs, probabilities);
    return assess_classes(probabilities, labels, task.head_state);
  }

  OnnxTensor to_onnx(OnnxBuilder& onnx, const AlikeTasks& tasks,
                     const OnnxTensor& outputs) const override {
    return onnx_classes(onnx, tasks, onnx.op("Softmax", {outputs}));
  }

 private:
  static void softmax_rows(ConstMatrixView logits, MatrixView probabilities) {
    for (Index r = 0; r < logits.rows; ++r) {
      const float largest = *std::max_element(logits.row(r), logits.row(r) + logits.cols);
      float sum = 0;
      for (Index c = 0; c < probabilities.cols; ++c) {
        sum += probabilities(r, c) = std::exp(logits(r, c) - largest);
      }
      for (Index c = 0; c < probabilities.cols; ++c) probabilities(r, c) /= sum;
    }
  }
};

}  // namespace lacuna
