#pragma once

#include <lacuna/train/update_rule.h>

namespace lacuna {

/// What Adam and its relatives share: weight decay, then m ← β₁m + (1 − β₁)g and
/// v ← β₂v + (1 − β₂)g². Decay adds λw to g or, if it is decoupled, sets w ← (1 − γλ)w.
class Moments {
 public:
  Moments(const UnitStep& unit, std::array<double, 2> betas, bool decoupled)
      : l2_(static_cast<float>(decoupled ? 0 : unit.weight_decay)),
        shrink_(static_cast<float>(decoupled ? 1 - unit.lr * unit.weight_decay : 1)),
        rate1_(static_cast<float>(1 - betas[0])),
        rate2_(static_cast<float>(1 - betas[1])) {}

  static std::vector<Slot> slots() { return {{"exp_avg"}, {"exp_avg_sq"}}; }
  static bool read_decoupled(Options& options) {
    return options.flag("decoupled_weight_decay", false, "shrink the weights directly, like AdamW");
  }

  /// Returns the gradient that went into the moments.
  float advance(float& w, float g, float& m, float& v) const {
    g += l2_ * w;
    w *= shrink_;
    m += rate1_ * (g - m);
    v += rate2_ * (g * g - v);
    return g;
  }

 private:
  float l2_;
  float shrink_;
  float rate1_;
  float rate2_;
};

}  // namespace lacuna
