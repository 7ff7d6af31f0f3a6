#pragma once

#include <lacuna/optim/moments.h>

#include <cmath>

namespace lacuna {

/// Rectified Adam. At the unit's own step t, v rests on about ρₜ = ρ∞ − 2tβ₂ᵗ / (1 − β₂ᵗ)
/// gradients. Until ρₜ > 5 the step is w ← w − γm̂. Then it is Adam's, times
/// r = √((ρₜ − 4)(ρₜ − 2)ρ∞ / ((ρ∞ − 4)(ρ∞ − 2)ρₜ)), so each rare task warms up on its own.
class RAdam final : public UpdateRule {
 public:
  explicit RAdam(Options& options)
      : UpdateRule(options, 1e-3),
        betas_(read_betas(options, 0.9, 0.999)),
        eps_(read_eps(options, 1e-8)),
        decoupled_(Moments::read_decoupled(options)) {}

  std::vector<Slot> slots() const override { return Moments::slots(); }

  void update(const UnitStep& unit) const override {
    const Moments moments(unit, betas_, decoupled_);
    const double lr = unit.lr / (1 - unit.power(betas_[0]));
    const double bias = unit.power(betas_[1]);
    const double limit = 2 / (1 - betas_[1]) - 1;
    const double rho = limit - 2 * static_cast<double>(unit.step) * bias / (1 - bias);
    if (rho <= 5) {
      return unit.apply<2>(
          [moments, size = static_cast<float>(lr)](float& w, float g, float& m, float& v) {
            moments.advance(w, g, m, v);
            w -= size * m;
          });
    }
    const double r_squared = (rho - 4) * (rho - 2) * limit / ((limit - 4) * (limit - 2) * rho);
    const auto size = static_cast<float>(lr * std::sqrt(r_squared * (1 - bias)));
    unit.apply<2>([=, eps = eps_](float& w, float g, float& m, float& v) {
      moments.advance(w, g, m, v);
      w -= size * m / (std::sqrt(v) + eps);
    });
  }

 private:
  std::array<double, 2> betas_;
  float eps_;
  bool decoupled_;
};

}  // namespace lacuna
