#pragma once

#include <lacuna/report/diagnosis.h>
#include <lacuna/report/sampling.h>
#include <lacuna/train/optimizer.h>

namespace lacuna {

/// What training has done to one parameter so far. A step costs it a few additions.
class ParameterLog {
 public:
  /// The parameter must outlive it.
  ParameterLog(const Parameter& parameter, StartingWeights::Coverage coverage);

  void remember_start() { start_.remember(); }
  void before_update(const Gradient& gradient);
  /// `norm` is the gradient's, before clipping.
  void after_update(const Gradient& gradient, double norm);
  void archive(Archive& archive);

  const Parameter& parameter() const { return *parameter_; }
  const StartingWeights& start() const { return start_; }
  ParameterDiagnosis diagnose(const ParameterState& state) const;

 private:
  const Parameter* parameter_;
  StartingWeights start_;
  UpdateProbe probe_;
  Activity steps_;
  RunningMean norm_;
  RunningMean gradient_;
  RunningMean update_;
  RunningMean present_values_;
};

}  // namespace lacuna
