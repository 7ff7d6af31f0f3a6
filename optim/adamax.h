#pragma once

#include <lacuna/train/update_rule.h>

#include <cmath>

namespace lacuna {

/// g ← g + λw;  m ← β₁m + (1 − β₁)g;  u ← max(β₂u, |g| + ε);  w ← w − γ m̂ / u, where m̂ is
/// corrected for bias by the unit's own step count.
class Adamax final : public UpdateRule {
 public:
  explicit Adamax(Options& options)
      : UpdateRule(options, 2e-3),
        betas_(read_betas(options, 0.9, 0.999)),
        eps_(read_eps(options, 1e-8)) {}

  std::vector<Slot> slots() const override { return {{"exp_avg"}, {"exp_inf"}}; }

  void update(const UnitStep& unit) const override {
    const auto size = static_cast<float>(unit.lr / (1 - unit.power(betas_[0])));
    const auto decay = static_cast<float>(unit.weight_decay);
    const auto rate1 = static_cast<float>(1 - betas_[0]);
    const auto beta2 = static_cast<float>(betas_[1]);
    unit.apply<2>([=, eps = eps_](float& w, float g, float& m, float& u) {
      g += decay * w;
      m += rate1 * (g - m);
      u = simd::max(beta2 * u, std::abs(g) + eps);
      w -= size * m / u;
    });
  }

 private:
  std::array<double, 2> betas_;
  float eps_;
};

}  // namespace lacuna
