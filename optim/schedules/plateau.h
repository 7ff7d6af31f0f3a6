#pragma once

#include <lacuna/train/schedule.h>

#include <cmath>
#include <limits>

namespace lacuna {

/// Lowers the rate when the error has stopped falling, like PyTorch's ReduceLROnPlateau.
class PlateauSchedule final : public Schedule {
 public:
  explicit PlateauSchedule(Options& options)
      : Schedule(options),
        factor_(options.number("factor", 0.1, "multiplies the rate at each drop",
                               {.low = 0, .high = 1, .excludes_low = true, .excludes_high = true})),
        patience_(options.integer("patience", 10, "epochs without progress that cause no drop",
                                  Range::at_least(0))),
        threshold_(options.number("threshold", 1e-4, "the least fall that counts as progress",
                                  Range::at_least(0))),
        relative_(options.choice("threshold_mode", {"rel", "abs"},
                                 "whether the threshold is a share of the best error") == "rel"),
        cooldown_(options.integer("cooldown", 0, "epochs after a drop that do not count",
                                  Range::at_least(0))),
        min_lr_(options.number("min_lr", 0, "the lowest rate", Range::at_least(0))) {}

  void end_epoch(double error) override {
    const double margin = relative_ ? threshold_ * std::abs(best_) : threshold_;
    if (std::isinf(best_) ? error < best_ : error < best_ - margin) {
      best_ = error;
      bad_epochs_ = 0;
    } else {
      ++bad_epochs_;
    }
    if (cooling_ > 0) {
      --cooling_;
      bad_epochs_ = 0;
    }
    if (bad_epochs_ > patience_) {
      scale_ *= factor_;
      cooling_ = cooldown_;
      bad_epochs_ = 0;
    }
  }

  void archive(Archive& archive) override {
    archive.number("schedule/scale", scale_);
    archive.number("schedule/best", best_);
    archive.number("schedule/bad_epochs", bad_epochs_);
    archive.number("schedule/cooling", cooling_);
  }

 private:
  double after_warmup(Clock clock) const override {
    return std::max(scale_, clock.factor_for(min_lr_));
  }

  double factor_;
  Index patience_;
  double threshold_;
  bool relative_;
  Index cooldown_;
  double min_lr_;

  double scale_ = 1;
  double best_ = std::numeric_limits<double>::infinity();
  Index bad_epochs_ = 0;
  Index cooling_ = 0;
};

}  // namespace lacuna
