#pragma once

#include <lacuna/core/options.h>
#include <lacuna/train/archive.h>

#include <algorithm>
#include <cmath>

namespace lacuna {

/// Where a run stands, in optimizer steps.
struct Clock {
  Index step = 0;  ///< Steps already taken.
  Index total_steps = 1;
  Index steps_per_epoch = 1;
  double lr = 1;  ///< The optimizer's rate, which the schedule's factor multiplies.

  /// The factor that gives a lower rate, and 1 for any other.
  double factor_for(double rate) const { return rate < lr ? rate / lr : 1; }
};

/// A factor on the learning rate that follows the global step.
class Schedule {
 public:
  virtual ~Schedule() = default;

  /// Rises in a line through the warm-up, and then follows `after_warmup` from its step 0.
  double factor(Clock clock) const {
    const double length =
        warmup_ < 1 ? std::round(warmup_ * static_cast<double>(clock.total_steps)) : warmup_;
    const auto step = static_cast<double>(clock.step);
    if (step < length) return (step + 1) / length;
    clock.step -= static_cast<Index>(length);
    clock.total_steps = std::max<Index>(clock.total_steps - static_cast<Index>(length), 1);
    return after_warmup(clock);
  }

  /// Told after each epoch how it went, lower being better: the validation error or, without
  /// validation, the training objective.
  virtual void end_epoch(double /*error*/) {}
  virtual void archive(Archive& /*archive*/) {}

 protected:
  explicit Schedule(Options& options)
      : warmup_(options.number("warmup", 0,
                               "steps over which the rate rises; below 1, a share of the run",
                               Range::at_least(0))) {
    if (warmup_ > 1 && warmup_ != std::floor(warmup_)) {
      options.fail("warmup", "give a whole number of steps, or a share of the run below 1");
    }
  }

  virtual double after_warmup(Clock clock) const = 0;

 private:
  double warmup_;
};

}  // namespace lacuna
