#pragma once

#include <lacuna/heads/scaled.h>
#include <lacuna/model/onnx/head.h>

namespace lacuna {

/// A real number. Predicts it in the label's own unit.
class RegressionHead final : public ScaledHead, public OnnxHead {
 public:
  using ScaledHead::ScaledHead;

  std::string_view output_kind() const override { return output_kind::kValue; }
  std::string_view default_loss() const override { return "mse"; }

  void initialize_bias(const Task& task, const TaskLabels&, std::span<float> bias) const override {
    bias[0] = LabelScale::mean_target(task);
  }

  void predict(const Task& task, ConstMatrixView outputs, MatrixView predictions) const override {
    for (Index r = 0; r < outputs.rows; ++r) {
      predictions(r, 0) = scale().to_label(task, outputs(r, 0));
    }
  }

  Assessment assess(const Task& task, ConstMatrixView outputs,
                    const TaskLabels& labels) const override {
    return scale().assess(task, outputs, labels);
  }

  OnnxTensor to_onnx(OnnxBuilder& onnx, const AlikeTasks& tasks,
                     const OnnxTensor& outputs) const override {
    return onnx_labels(onnx, tasks, scale(), outputs);
  }
};

}  // namespace lacuna
