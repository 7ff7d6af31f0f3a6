#pragma once

#include <lacuna/train/update_rule.h>

namespace lacuna {

/// w ← w − γ(sign(β₁m + (1 − β₁)g) + λw);  m ← β₂m + (1 − β₂)g  (Chen et al., 2023).
class Lion final : public UpdateRule {
 public:
  explicit Lion(Options& options)
      : UpdateRule(options, 1e-4), betas_(read_betas(options, 0.9, 0.99)) {}

  std::vector<Slot> slots() const override { return {{"exp_avg"}}; }

  void update(const UnitStep& unit) const override {
    const auto lr = static_cast<float>(unit.lr);
    const auto decay = static_cast<float>(unit.weight_decay);
    const auto rate1 = static_cast<float>(1 - betas_[0]);
    const auto rate2 = static_cast<float>(1 - betas_[1]);
    unit.apply<1>([=](float& w, float g, float& m) {
      w -= lr * (simd::sign(m + rate1 * (g - m)) + decay * w);
      m += rate2 * (g - m);
    });
  }

 private:
  std::array<double, 2> betas_;
};

}  // namespace lacuna
