#pragma once

#include <lacuna/train/update_rule.h>

#include <cmath>

namespace lacuna {

/// g ← g + λw;  v ← αv + (1 − α)g²;  d = g / (√v + ε);  w ← w − γd. Centred, it keeps
/// m ← αm + (1 − α)g and takes m² from v. With momentum, b ← μb + d takes the place of d.
class RmsProp final : public UpdateRule {
 public:
  explicit RmsProp(Options& options)
      : UpdateRule(options, 1e-2),
        alpha_(options.number("alpha", 0.99, "decay of the mean square", Range::fraction())),
        eps_(read_eps(options, 1e-8)),
        momentum_(options.number("momentum", 0, "decay of the velocity", Range::fraction())),
        centered_(options.flag("centered", false, "divide by the gradient's standard deviation")) {}

  std::vector<Slot> slots() const override {
    std::vector<Slot> slots;
    if (momentum_ > 0) slots.push_back({"momentum_buffer"});
    slots.push_back({"square_avg"});
    if (centered_) slots.push_back({"grad_avg"});
    return slots;
  }

  void update(const UnitStep& unit) const override {
    const auto rate = static_cast<float>(1 - alpha_);
    if (centered_) {
      descend<2>(unit, [rate, eps = eps_](float g, float& v, float& m) {
        v += rate * (g * g - v);
        m += rate * (g - m);
        // Under a steady gradient, rounding can take the variance below 0.
        return g / (std::sqrt(simd::max(v - m * m, 0)) + eps);
      });
    } else {
      descend<1>(unit, [rate, eps = eps_](float g, float& v) {
        v += rate * (g * g - v);
        return g / (std::sqrt(v) + eps);
      });
    }
  }

 private:
  // `direction(g, slots...)` gives d. The velocity, if any, comes before its slots.
  template <int Slots, class Direction>
  void descend(const UnitStep& unit, Direction direction) const {
    const auto lr = static_cast<float>(unit.lr);
    const auto decay = static_cast<float>(unit.weight_decay);
    const auto momentum = static_cast<float>(momentum_);
    if (momentum_ == 0) {
      return unit.apply<Slots>(
          [=](float& w, float g, auto&... slots) { w -= lr * direction(g + decay * w, slots...); });
    }
    unit.apply<Slots + 1>([=](float& w, float g, float& b, auto&... slots) {
      b = momentum * b + direction(g + decay * w, slots...);
      w -= lr * b;
    });
  }

  double alpha_;
  float eps_;
  double momentum_;
  bool centered_;
};

}  // namespace lacuna
