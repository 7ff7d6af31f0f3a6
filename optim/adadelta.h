#pragma once

#include <lacuna/train/update_rule.h>

#include <cmath>

namespace lacuna {

/// g ← g + λw;  v ← ρv + (1 − ρ)g²;  d = g √(u + ε) / √(v + ε);  u ← ρu + (1 − ρ)d²;  w ← w − γd.
class Adadelta final : public UpdateRule {
 public:
  explicit Adadelta(Options& options)
      : UpdateRule(options, 1),
        rho_(options.number("rho", 0.9, "decay of the mean squares", Range::fraction())),
        eps_(read_eps(options, 1e-6)) {}

  std::vector<Slot> slots() const override { return {{"square_avg"}, {"acc_delta"}}; }

  void update(const UnitStep& unit) const override {
    const auto lr = static_cast<float>(unit.lr);
    const auto decay = static_cast<float>(unit.weight_decay);
    const auto rate = static_cast<float>(1 - rho_);
    unit.apply<2>([=, eps = eps_](float& w, float g, float& v, float& u) {
      g += decay * w;
      v += rate * (g * g - v);
      const float d = g * std::sqrt(u + eps) / std::sqrt(v + eps);
      u += rate * (d * d - u);
      w -= lr * d;
    });
  }

 private:
  double rho_;
  float eps_;
};

}  // namespace lacuna
