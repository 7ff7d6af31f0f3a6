#pragma once

#include <lacuna/train/schedule.h>

namespace lacuna {

class ConstantSchedule final : public Schedule {
 public:
  explicit ConstantSchedule(Options& options) : Schedule(options) {}

 private:
  double after_warmup(Clock) const override { return 1; }
};

}  // namespace lacuna
