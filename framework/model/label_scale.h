#pragma once

#include <lacuna/core/options.h>
#include <lacuna/model/head.h>
#include <lacuna/model/normal.h>

#include <optional>
#include <string>
#include <vector>

namespace lacuna {

/// The way from a real-valued label to a target and back: an optional logarithm, then
/// standardisation on the training labels. Heads that predict values share it.
class LabelScale {
 public:
  /// Reads `standardize`, `transform` and `offset`.
  explicit LabelScale(Options& options);

  std::optional<std::string> reject(float label) const;
  /// The state that the other methods read from the start of `Task::head_state`: the centre and the
  /// spread that standardise, then the labels' mean and deviation.
  std::vector<double> fit(const TaskLabels& labels) const;
  static constexpr Index kStateSize = 4;
  static bool is_sound(const Task& task) { return spread(task) > 0 && target_deviation(task) > 0; }
  void to_targets(const Task& task, std::span<float> labels) const;

  /// A label on the transformed scale, on which errors are measured, and back in its own unit.
  double transform(double label) const;
  double untransform(double value) const;
  std::vector<float> transform(std::span<const float> labels) const;
  /// An output, or the first column of outputs, on the transformed scale.
  static std::vector<float> unstandardize(const Task& task, ConstMatrixView outputs);
  static double unstandardize(const Task& task, double output) {
    return task.head_state[0] + task.head_state[1] * output;
  }
  /// The output under one task's scaler that means the same under another's.
  static double restandardize(const Task& from, const Task& to, double output) {
    return (unstandardize(from, output) - to.head_state[0]) / spread(to);
  }
  static double spread(const Task& task) { return task.head_state[1]; }
  static float mean_target(const Task& task) {
    return static_cast<float>((task.head_state[2] - task.head_state[0]) / spread(task));
  }
  static double target_deviation(const Task& task) { return task.head_state[3] / spread(task); }
  /// The standard deviation, in its own unit, of a label whose target has this distribution.
  float label_deviation(const Task& task, const Normal& target) const;
  /// An output in the label's own unit.
  float to_label(const Task& task, float output) const;

  /// RMSE and the like for one column of outputs, over the exact labels, on the transformed scale.
  Assessment assess(const Task& task, ConstMatrixView outputs, const TaskLabels& labels) const;

  /// The natural logarithm of the transform's base, or 0 without a transform.
  double log_of_base() const { return log_of_base_; }
  double offset() const { return offset_; }

 private:
  bool standardize_;
  std::string transform_;
  double log_of_base_;
  double offset_ = 0;
};

}  // namespace lacuna
