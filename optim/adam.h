#pragma once

#include <lacuna/train/update_rule.h>

#include <cmath>

namespace lacuna {

/// m ← β₁m + (1 − β₁)g;  v ← β₂v + (1 − β₂)g²;  w ← w − γ m̂ / (√v̂ + ε), where m̂ and v̂ are corrected
/// for bias by the unit's own step count. Weight decay adds λw to g. AMSGrad uses the largest v
/// yet.
class Adam : public UpdateRule {
 public:
  explicit Adam(Options& options) : Adam(options, Variant{}) {}

  std::vector<Slot> slots() const override {
    std::vector<Slot> slots{{"exp_avg"}, {"exp_avg_sq"}};
    if (amsgrad_) slots.push_back({"max_exp_avg_sq"});
    return slots;
  }

  void update(const UnitStep& unit) const override {
    const auto l2 = static_cast<float>(decoupled_ ? 0 : unit.weight_decay);
    const auto shrink = static_cast<float>(decoupled_ ? 1 - unit.lr * unit.weight_decay : 1);
    const auto moments = [l2, rate1 = static_cast<float>(1 - betas_[0]),
                          rate2 = static_cast<float>(1 - betas_[1])](float w, float g, float& m,
                                                                     float& v) {
      g += l2 * w;
      m += rate1 * (g - m);
      v += rate2 * (g * g - v);
    };
    const auto stepped = [shrink, eps = eps_,
                          size = static_cast<float>(unit.lr / (1 - unit.power(betas_[0]))),
                          unbias = static_cast<float>(1 / std::sqrt(1 - unit.power(betas_[1])))](
                             float w, float m, float v) {
      return shrink * w - size * m / (std::sqrt(v) * unbias + eps);
    };
    if (amsgrad_) {
      unit.apply<3>([=](float& w, float g, float& m, float& v, float& largest) {
        moments(w, g, m, v);
        largest = simd::max(largest, v);
        w = stepped(w, m, largest);
      });
    } else {
      unit.apply<2>([=](float& w, float g, float& m, float& v) {
        moments(w, g, m, v);
        w = stepped(w, m, v);
      });
    }
  }

 protected:
  struct Variant {
    bool decoupled;
    bool amsgrad;
  };

  Adam(Options& options, Variant variant)
      : UpdateRule(options, 1e-3, variant.decoupled ? 1e-2 : 0),
        betas_(read_betas(options, 0.9, 0.999)),
        eps_(read_eps(options, 1e-8)),
        decoupled_(variant.decoupled),
        amsgrad_(variant.amsgrad ||
                 options.flag("amsgrad", false, "divide by the largest second moment yet")) {}

 private:
  std::array<double, 2> betas_;
  float eps_;
  bool decoupled_;
  bool amsgrad_;
};

/// Adam with decoupled weight decay: w ← (1 − γλ)w before the step.
class AdamW final : public Adam {
 public:
  explicit AdamW(Options& options) : Adam(options, {.decoupled = true}) {}
};

class AmsGrad final : public Adam {
 public:
  explicit AmsGrad(Options& options) : Adam(options, {.amsgrad = true}) {}
};

}  // namespace lacuna
