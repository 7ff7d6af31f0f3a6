#pragma once

#include <lacuna/optim/schedules/interval.h>

#include <cmath>

namespace lacuna {

/// Multiplies the rate by `gamma` after every interval, like PyTorch's ExponentialLR.
class ExponentialSchedule final : public Schedule {
 public:
  explicit ExponentialSchedule(Options& options)
      : Schedule(options),
        interval_(options),
        gamma_(options.number("gamma", 0.95, "multiplies the rate after each interval",
                              {.low = 0, .high = 1, .excludes_low = true})) {}

 private:
  double after_warmup(Clock clock) const override {
    return std::pow(gamma_, interval_.elapsed(clock));
  }

  Interval interval_;
  double gamma_;
};

}  // namespace lacuna
