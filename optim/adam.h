#pragma once

#include <lacuna/optim/moments.h>

#include <cmath>

namespace lacuna {

/// m ← β₁m + (1 − β₁)g;  v ← β₂v + (1 − β₂)g²;  w ← w − γ m̂ / (√v̂ + ε), where m̂ and v̂ are corrected
/// for bias by the unit's own step count. Weight decay adds λw to g. AMSGrad uses the largest v
/// yet.
class Adam : public UpdateRule {
 public:
  explicit Adam(Options& options) : Adam(options, Variant{}) {}

  std::vector<Slot> slots() const override {
    std::vector<Slot> slots = Moments::slots();
    if (amsgrad_) slots.push_back({"max_exp_avg_sq"});
    return slots;
  }

  void update(const UnitStep& unit) const override {
    const Moments moments(unit, betas_, decoupled_);
    const auto size = static_cast<float>(unit.lr / (1 - unit.power(betas_[0])));
    const auto unbias = static_cast<float>(1 / std::sqrt(1 - unit.power(betas_[1])));
    const auto change = [=, eps = eps_](float m, float v) {
      return size * m / (std::sqrt(v) * unbias + eps);
    };
    if (amsgrad_) {
      unit.apply<3>([=](float& w, float g, float& m, float& v, float& largest) {
        moments.advance(w, g, m, v);
        largest = simd::max(largest, v);
        w -= change(m, largest);
      });
    } else {
      unit.apply<2>([=](float& w, float g, float& m, float& v) {
        moments.advance(w, g, m, v);
        w -= change(m, v);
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
        decoupled_(variant.decoupled || Moments::read_decoupled(options)),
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
