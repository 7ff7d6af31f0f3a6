#pragma once

#include <lacuna/optim/schedules/interval.h>

#include <cmath>
#include <numbers>

namespace lacuna {

/// Half a cosine from the rate down to `eta_min`, like PyTorch's CosineAnnealingLR, except that it
/// stays down after `T_max`.
class CosineSchedule final : public Schedule {
 public:
  explicit CosineSchedule(Options& options)
      : Schedule(options),
        interval_(options, {"step", "epoch"}),
        length_(options.optional_integer(
            "T_max", "intervals to reach eta_min; by default the rest of the run",
            Range::at_least(1))),
        eta_min_(options.number("eta_min", 0, "the final rate", Range::at_least(0))) {}

 private:
  double after_warmup(Clock clock) const override {
    const double done = static_cast<double>(interval_.elapsed(clock)) /
                        static_cast<double>(length_.value_or(interval_.total(clock)));
    const double height = (1 + std::cos(std::numbers::pi * std::min(done, 1.0))) / 2;
    return std::lerp(clock.factor_for(eta_min_), 1.0, height);
  }

  Interval interval_;
  std::optional<Index> length_;
  double eta_min_;
};

}  // namespace lacuna
