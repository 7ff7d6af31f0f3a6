#pragma once

#include <lacuna/optim/schedules/interval.h>

#include <cmath>

namespace lacuna {

/// Multiplies the rate by `gamma` after every `step_size` intervals, like PyTorch's StepLR.
class StepSchedule final : public Schedule {
 public:
  explicit StepSchedule(Options& options)
      : Schedule(options),
        interval_(options),
        step_size_(options.integer("step_size", 10, "intervals between drops", Range::at_least(1))),
        gamma_(options.number("gamma", 0.1, "multiplies the rate at each drop",
                              {.low = 0, .high = 1, .excludes_low = true})) {}

 private:
  double after_warmup(Clock clock) const override {
    const Index drops = interval_.elapsed(clock) / step_size_;
    return std::pow(gamma_, drops);
  }

  Interval interval_;
  Index step_size_;
  double gamma_;
};

}  // namespace lacuna
