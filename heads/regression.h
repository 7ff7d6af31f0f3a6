#pragma once

#include <lacuna/model/label_scale.h>
#include <lacuna/model/loss.h>

namespace lacuna {

/// A real number. Predicts it in the label's own unit.
class RegressionHead final : public Head {
 public:
  explicit RegressionHead(Options& options) : scale_(options) {}

  LabelKind label_kind() const override { return LabelKind::real; }
  std::string_view output_kind() const override { return output_kind::kValue; }
  std::string_view default_loss() const override { return "mse"; }

  std::optional<std::string> reject(float label) const override { return scale_.reject(label); }
  std::vector<double> fit(const Task&, const TaskLabels& labels) const override {
    return scale_.fit(labels);
  }
  void to_targets(const Task& task, std::span<float> labels) const override {
    scale_.to_targets(task, labels);
  }
  void initialize_bias(const Task& task, const TaskLabels&, std::span<float> bias) const override {
    bias[0] = LabelScale::mean_target(task);
  }

  void predict(const Task& task, ConstMatrixView outputs, MatrixView predictions) const override {
    for (Index r = 0; r < outputs.rows; ++r)
      predictions(r, 0) = scale_.to_label(task, outputs(r, 0));
  }

  Assessment assess(const Task& task, ConstMatrixView outputs,
                    const TaskLabels& labels) const override {
    return scale_.assess(task, outputs, labels);
  }

 private:
  LabelScale scale_;
};

}  // namespace lacuna
