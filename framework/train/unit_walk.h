#pragma once

#include <lacuna/train/optimizer.h>

namespace lacuna {

/// One thread's walk over some units of one parameter. This is the only code that touches weights,
/// slots and step counts, whatever the rule.
class UnitWalk {
 public:
  UnitWalk(Parameter& parameter, ParameterState& state, const UpdateRule& rule,
           const OptimizerSettings& settings, const Gradient& gradient, double lr_factor,
           Worker& worker);

  /// Steps a stretch of the values of a parameter that is one unit, and has counted this step.
  void update_stretch(Index begin, Index end);
  /// Steps the units at these positions among a rows gradient's present ones.
  void update_present(Index begin, Index end);
  /// Steps each of these units, on zeros where the gradient has none.
  void update_every(Index begin, Index end);

 private:
  void update_unit(Index unit, const float* gradient);
  void apply(Index first_slot_value, MatrixView weights, MatrixView average, const float* gradient);
  const float* zeros(Index size);

  float* weights_;
  ParameterState& state_;
  const UpdateRule& rule_;
  double average_decay_;
  const Gradient& gradient_;
  Worker& worker_;
  UnitStep step_;
};

}  // namespace lacuna
