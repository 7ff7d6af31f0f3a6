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

  /// The same for a loss that is 0 at the target and grows away from it. An output on the allowed
  /// side of a censored label, which the slope's sign tells, costs nothing.
  template <class Formula>
  void apply_censored(Formula formula) const {
    apply(formula);
    simd::for_each(
        isa, targets.size(),
        [censor = targets.censors.data(), value = values, slope = gradients.data](Index i) {
          const LossPoint point{value[i], slope[i]};
          const bool free = allows(censor[i], point.slope);
          value[i] = free ? 0 : point.value;
          slope[i] = free ? 0 : point.slope;
        });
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
  /// True of a log-density. A learned weight on such a loss would grow without bound.
  virtual bool can_be_negative() const { return false; }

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
constexpr std::string_view kStepLogits = "a logit for each step between ordered classes";
constexpr std::string_view kLogRate = "a log rate";
/// As `Normal::from_outputs` reads them.
constexpr std::string_view kNormal = "a mean and a deviation";
/// The head ends `Task::head_state` with their levels.
constexpr std::string_view kQuantiles = "quantiles";
}  // namespace output_kind

/// The level of each output, such as 0.9, for a task whose outputs are quantiles.
inline std::span<const double> quantile_levels(const Task& task) {
  return std::span(task.head_state).last(task.outputs);
}

}  // namespace lacuna
