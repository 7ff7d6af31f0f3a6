#pragma once

#include <lacuna/graph/parameter.h>
#include <lacuna/train/archive.h>
#include <lacuna/train/clipping.h>
#include <lacuna/train/update_rule.h>

#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace lacuna {

/// What happens to a unit that has no label or no feature in a batch.
enum class WhenAbsent {
  skip,  ///< Its weights, slots and step count stay as they are.
  zero,  ///< It steps on a zero gradient, as in other trainers.
};

/// What surrounds the update rule. A limit or decay of 0 turns that part off.
struct OptimizerSettings {
  double clip_norm = 0;
  double clip_value = 0;  ///< Applied after `clip_norm`.
  WhenAbsent absent = WhenAbsent::skip;
  double average = 0;  ///< The decay of a moving average of the weights.
};

/// What an optimizer keeps for one parameter.
struct ParameterState {
  UnitLayout layout;
  std::vector<Index> steps;   ///< Of each unit.
  std::vector<Matrix> slots;  ///< In the rule's order, each with a row for each unit.
  Matrix average;             ///< Shaped like the parameter, if the weights are averaged.
};

struct StepResult {
  bool stepped = false;
  std::optional<double> norm;  ///< Before clipping; nothing if no gradient was present.
  bool clipped = false;
};

/// Thrown, before anything is changed, when a loss or a gradient is NaN or infinite.
class NonFinite : public Error {
 public:
  using Error::Error;
};

/// Steps the present units of some parameters by an UpdateRule, and leaves the rest untouched.
class Optimizer {
 public:
  /// The parameters and the executor must outlive it.
  Optimizer(std::span<Parameter* const> parameters, std::shared_ptr<const UpdateRule> rule,
            Executor& executor, OptimizerSettings settings = {});

  /// Clips and applies a gradient for each parameter, at `lr_factor` times the learning rate. If
  /// all are absent there is no step. Throws NonFinite, naming the parameter.
  StepResult step(std::span<Gradient> gradients, double lr_factor = 1);

  /// The steps taken, by which schedules go.
  Index steps() const { return steps_; }
  std::span<Parameter* const> parameters() const { return parameters_; }
  const ParameterState& state(const Parameter& parameter) const;
  /// The norm of each gradient of the last step, before clipping.
  std::span<const double> gradient_norms() const { return norm_.norms(); }
  const UpdateRule& rule() const { return *rule_; }
  const OptimizerSettings& settings() const { return settings_; }

  /// Exchanges the weights with their averages, if it keeps any. Swap back before the next step.
  void swap_averages();

  /// The weights, slots, averages and step counts.
  void archive(Archive& archive);

 private:
  void check(std::span<const Gradient> gradients) const;
  bool steps_on_zeros(Index tensor, const Gradient& gradient) const;
  void update(const Pieces::Piece& piece, const Gradient& gradient, double lr_factor,
              Worker& worker);

  std::vector<Parameter*> parameters_;
  std::shared_ptr<const UpdateRule> rule_;
  Executor* executor_;
  OptimizerSettings settings_;
  std::vector<ParameterState> states_;
  Index steps_ = 0;
  GlobalNorm norm_;
  Pieces pieces_;
};

}  // namespace lacuna
