#pragma once

#include <lacuna/compute/simd.h>
#include <lacuna/model/task.h>

#include <string_view>
#include <vector>

namespace lacuna {

/// A loss at one label, and its derivative by the output.
struct LossPoint {
  float value;
  float slope;
};

/// One task's observed labels in a batch. A loss never sees a missing one.
struct LossBatch {
  Isa isa;
  ConstMatrixView outputs;  ///< A row for each label.
  TaskLabels targets;
  float* values;         ///< To fill: the loss at each label.
  MatrixView gradients;  ///< To fill: its derivatives by that label's outputs.

  /// For tasks with one output: fills both from `formula(output, target)`, which gives a LossPoint
  /// and is vectorised as <lacuna/compute/simd.h> describes.
  template <class Formula>
  void apply(Formula formula) const {
    simd::for_each(isa, targets.size(),
                   [formula, output = outputs.data, target = targets.values.data(), value = values,
                    slope = gradients.data](Index i) {
                     const LossPoint point = formula(output[i], target[i]);
                     value[i] = point.value;
                     slope[i] = point.slope;
                   });
  }

  /// The same for a loss that grows with the distance from the target. An output on the allowed
  /// side of a censored label costs nothing.
  template <class Formula>
  void apply_censored(Formula formula) const {
    apply(formula);
    for (Index i = 0; i < targets.size(); ++i) {
      if (static_cast<float>(targets.censors[i]) * (outputs.data[i] - targets.values[i]) > 0) {
        values[i] = 0;
        gradients.data[i] = 0;
      }
    }
  }
};

/// A loss gives its value and its gradient in one pass. It holds only its options, and runs on many
/// threads at once.
class Loss {
 public:
  virtual ~Loss() = default;

  /// The `Head::output_kind` that it takes.
  virtual std::string_view output_kind() const = 0;
  virtual bool accepts_censoring() const { return false; }

  /// Learns `Task::loss_state`, such as class weights, from training targets. There may be none.
  virtual std::vector<double> fit(const Task& /*task*/, const TaskLabels& /*targets*/) const {
    return {};
  }

  virtual void evaluate(const Task& task, const LossBatch& batch) const = 0;
};

/// The output kinds of the built-in heads and losses.
namespace output_kind {
constexpr std::string_view kLogit = "a logit";
constexpr std::string_view kClassLogits = "a logit for each class";
constexpr std::string_view kValue = "a value";
}  // namespace output_kind

}  // namespace lacuna
