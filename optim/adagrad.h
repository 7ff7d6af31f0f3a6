#pragma once

#include <lacuna/train/update_rule.h>

#include <cmath>

namespace lacuna {

/// g ← g + λw;  s ← s + g²;  w ← w − γ / (1 + (t − 1)η) · g / (√s + ε), at the unit's own step t.
class Adagrad final : public UpdateRule {
 public:
  explicit Adagrad(Options& options)
      : UpdateRule(options, 1e-2),
        lr_decay_(options.number("lr_decay", 0, "lowers the rate with each of a unit's own steps",
                                 Range::at_least(0))),
        initial_sum_(options.number("initial_accumulator_value", 0,
                                    "where the sum of squares starts", Range::at_least(0))),
        eps_(read_eps(options, 1e-10)) {}

  std::vector<Slot> slots() const override { return {{"sum", static_cast<float>(initial_sum_)}}; }

  void update(const UnitStep& unit) const override {
    const auto lr =
        static_cast<float>(unit.lr / (1 + static_cast<double>(unit.step - 1) * lr_decay_));
    const auto decay = static_cast<float>(unit.weight_decay);
    unit.apply<1>([=, eps = eps_](float& w, float g, float& s) {
      g += decay * w;
      s += g * g;
      w -= lr * g / (std::sqrt(s) + eps);
    });
  }

 private:
  double lr_decay_;
  double initial_sum_;
  float eps_;
};

}  // namespace lacuna
