#pragma once

#include <lacuna/optim/moments.h>

#include <algorithm>
#include <cmath>

namespace lacuna {

/// Adam with Nesterov's momentum. At the unit's own step t, with μₜ = β₁(1 − ½ 0.96^(tψ)) and
/// Πₜ = μ₁ ⋯ μₜ:  w ← w − γ (μₜ₊₁m / (1 − Πₜ₊₁) + (1 − μₜ)g / (1 − Πₜ)) / (√v̂ + ε).
class NAdam final : public UpdateRule {
 public:
  explicit NAdam(Options& options)
      : UpdateRule(options, 2e-3),
        betas_(read_betas(options, 0.9, 0.999)),
        eps_(read_eps(options, 1e-8)),
        fade_(std::pow(0.96, options.number("momentum_decay", 4e-3, "how fast the momentum rises",
                                            Range::at_least(0)))),
        decoupled_(Moments::read_decoupled(options)) {
    // Whatever the options, this ends within a few thousand steps.
    constexpr double kNegligible = 1e-16;
    for (double faded = fade_; std::min(faded, products_.back()) > kNegligible; faded *= fade_) {
      products_.push_back(products_.back() * (1 - faded / 2));
    }
  }

  std::vector<Slot> slots() const override { return Moments::slots(); }

  void update(const UnitStep& unit) const override {
    const double faded = unit.power(fade_);
    const double mu = betas_[0] * (1 - faded / 2);
    const double next_mu = betas_[0] * (1 - faded * fade_ / 2);
    const double product =
        unit.power(betas_[0]) * products_[std::min(unit.step, std::ssize(products_) - 1)];
    const auto of_gradient = static_cast<float>(unit.lr * (1 - mu) / (1 - product));
    const auto of_moment = static_cast<float>(unit.lr * next_mu / (1 - product * next_mu));
    const auto unbias = static_cast<float>(1 / std::sqrt(1 - unit.power(betas_[1])));
    const Moments moments(unit, betas_, decoupled_);
    unit.apply<2>([=, eps = eps_](float& w, float g, float& m, float& v) {
      g = moments.advance(w, g, m, v);
      w -= (of_moment * m + of_gradient * g) / (std::sqrt(v) * unbias + eps);
    });
  }

 private:
  std::array<double, 2> betas_;
  float eps_;
  double fade_;
  bool decoupled_;
  std::vector<double> products_{1};  // Πₜ / β₁ᵗ by t, until it has settled or vanished
};

}  // namespace lacuna
