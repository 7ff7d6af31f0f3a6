#pragma once

#include <lacuna/train/schedule.h>

namespace lacuna {

/// Whether a schedule ticks with each epoch or with each optimizer step.
class Interval {
 public:
  /// `choices` are "epoch" and "step", the default first.
  explicit Interval(Options& options, const std::vector<std::string>& choices = {"epoch", "step"})
      : by_epoch_(options.choice("interval", choices, "what the schedule counts") == "epoch") {}

  /// The ticks that have passed, and those of the whole run.
  Index elapsed(Clock clock) const { return clock.step / length(clock); }
  Index total(Clock clock) const { return ceil_div(clock.total_steps, length(clock)); }

 private:
  Index length(Clock clock) const { return by_epoch_ ? clock.steps_per_epoch : 1; }

  bool by_epoch_;
};

}  // namespace lacuna
