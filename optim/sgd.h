#pragma once

#include <lacuna/train/update_rule.h>

namespace lacuna {

/// g ← g + λw;  b ← μb + (1 − τ)g, starting at g;  w ← w − γb, or w − γ(g + μb) with Nesterov.
class Sgd final : public UpdateRule {
 public:
  explicit Sgd(Options& options)
      : UpdateRule(options, 1e-3),
        momentum_(options.number("momentum", 0, "decay of the velocity", Range::fraction())),
        dampening_(options.number("dampening", 0, "share of the gradient kept out of the velocity",
                                  Range::between(0, 1))),
        nesterov_(options.flag("nesterov", false, "look ahead along the velocity")) {
    if (nesterov_ && (momentum_ == 0 || dampening_ != 0)) {
      options.fail("nesterov", "this needs a momentum above 0 and no dampening");
    }
    if (dampening_ != 0 && momentum_ == 0)
      options.fail("dampening", "this needs a momentum above 0");
  }

  std::vector<Slot> slots() const override {
    return momentum_ > 0 ? std::vector<Slot>{{"momentum_buffer"}} : std::vector<Slot>{};
  }

  void update(const UnitStep& unit) const override {
    const auto lr = static_cast<float>(unit.lr);
    const auto decay = static_cast<float>(unit.weight_decay);
    if (momentum_ == 0) return unit.apply<0>([=](float& w, float g) { w -= lr * (g + decay * w); });

    const auto momentum = static_cast<float>(momentum_);
    const auto intake = static_cast<float>(unit.step == 1 ? 1 : 1 - dampening_);
    unit.apply<1>([=, nesterov = nesterov_](float& w, float g, float& b) {
      g += decay * w;
      b = momentum * b + intake * g;
      const float ahead = g + momentum * b;
      w -= lr * (nesterov ? ahead : b);
    });
  }

 private:
  double momentum_;
  double dampening_;
  bool nesterov_;
};

}  // namespace lacuna
