#pragma once

#include <lacuna/core/options.h>
#include <lacuna/train/archive.h>

#include <algorithm>

namespace lacuna {

/// Where a run stands, in optimizer steps.
struct Clock {
  Index step = 0;  ///< Steps already taken.
  Index total_steps = 1;
  Index steps_per_epoch = 1;
};

/// A factor on the learning rate that follows the global step.
class Schedule {
 public:
  virtual ~Schedule() = default;

  /// Rises in a line through the warm-up, and then follows `after_warmup` from its step 0.
  double factor(Clock clock) const {
    if (clock.step < warmup_)
      return static_cast<double>(clock.step + 1) / static_cast<double>(warmup_);
    return after_warmup({clock.step - warmup_, std::max<Index>(clock.total_steps - warmup_, 1),
                         clock.steps_per_epoch});
  }

  /// Told after each epoch how it went, lower being better: the validation error or, without
  /// validation, the training objective.
  virtual void end_epoch(double /*error*/) {}
  virtual void archive(Archive& /*archive*/) {}

 protected:
  explicit Schedule(Options& options)
      : warmup_(options.integer("warmup", 0, "steps over which the rate rises from 0",
                                Range::at_least(0))) {}

  virtual double after_warmup(Clock clock) const = 0;

 private:
  Index warmup_;
};

}  // namespace lacuna
