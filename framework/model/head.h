#pragma once

#include <lacuna/data/schema.h>
#include <lacuna/metrics/scores.h>
#include <lacuna/model/task.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lacuna {

/// How one task did.
struct Assessment {
  TaskScores scores;
  /// The error beside that of a constant prediction: 0 is perfect and 1 is no better. It has no
  /// unit, so it can be averaged over tasks of any kind to choose the best epoch.
  std::optional<double> relative_error;
};

/// `error` over `baseline`, if both have a value and the baseline is above 0.
inline std::optional<double> error_ratio(const Metric& error, const Metric& baseline) {
  if (!error.value || !baseline.value || *baseline.value <= 0) return std::nullopt;
  return *error.value / *baseline.value;
}

/// What one member of an ensemble gives for a task.
struct MemberOutputs {
  const Task* task;  ///< With that member's own state.
  ConstMatrixView outputs;
};

/// The mean of `number(member)`.
template <class Number>
double mean_over(std::span<const MemberOutputs> members, Number number) {
  double sum = 0;
  for (const MemberOutputs& member : members) sum += number(member);
  return sum / static_cast<double>(members.size());
}

/// A kind of task: what its labels are, what the network's outputs mean, and how they are scored.
/// The weights, the masking and the kernels are the model's business. A head holds only its
/// options, and its methods run on many threads at once.
class Head {
 public:
  virtual ~Head() = default;

  virtual LabelKind label_kind() const = 0;
  /// What the outputs are, such as "a logit". A loss fits if it takes the same.
  virtual std::string_view output_kind() const = 0;
  virtual std::string_view default_loss() const = 0;
  virtual Index outputs(const Task& /*task*/) const { return 1; }

  /// What is wrong with a label, and what to do; or nothing if it is in the head's domain.
  virtual std::optional<std::string> reject(float /*label*/) const { return std::nullopt; }
  /// Learns `Task::head_state`, such as a scaler, from training labels. There may be none.
  virtual std::vector<double> fit(const Task& /*task*/, const TaskLabels& /*labels*/) const {
    return {};
  }
  /// Whether `fit` could have given this state, which comes from a file and is long enough.
  virtual bool accepts_state(const Task& /*task*/) const { return true; }
  /// Turns labels into the targets that the loss compares outputs with.
  virtual void to_targets(const Task& /*task*/, std::span<float> /*labels*/) const {}
  /// Sets the output biases, which are zero, to those of the best constant prediction.
  virtual void initialize_bias(const Task& /*task*/, const TaskLabels& /*targets*/,
                               std::span<float> /*bias*/) const {}

  /// The suffixes of the columns that follow the task's own in a prediction.
  virtual std::vector<std::string> extra_columns(const Task& /*task*/) const { return {}; }
  /// Turns rows of outputs into rows of predictions. A class is given by its index.
  virtual void predict(const Task& task, ConstMatrixView outputs, MatrixView predictions) const = 0;
  /// Scores a row of outputs for each label, of which there may be none. The caller fills in the
  /// task's name and its counts of labels.
  virtual Assessment assess(const Task& task, ConstMatrixView outputs,
                            const TaskLabels& labels) const = 0;

  /// Fills `outputs` with those that stand, under the state of `task`, for the members' mean
  /// prediction. This base averages the outputs themselves, which is right only if their meaning
  /// does not depend on what `fit` learned.
  virtual void average(const Task& task, std::span<const MemberOutputs> members,
                       MatrixView outputs) const;

 protected:
  /// The mean of what `predict` gives for each member, which has this many columns.
  Matrix mean_prediction(std::span<const MemberOutputs> members, Index columns) const;
};

}  // namespace lacuna
