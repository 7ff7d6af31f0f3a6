#pragma once

#include <lacuna/compute/math.h>
#include <lacuna/compute/simd.h>
#include <lacuna/core/options.h>

#include <array>
#include <string>
#include <utility>
#include <vector>

namespace lacuna {

/// One step for the values of one present unit.
struct UnitStep {
  static constexpr int kMostSlots = 4;

  Index step;  ///< The unit's own count, from 1.
  double lr;   ///< After the schedule and the parameter's `lr_scale`.
  double weight_decay;

  Isa isa;
  Index size;
  float* weights;
  const float* gradient;
  std::array<float*, kMostSlots> slots;
  float gradient_scale;
  float gradient_limit;

  /// Calls `formula(float& weight, float gradient, float& slot...)` on each value, with the clipped
  /// gradient and the first `Slots` slots, in one loop that <lacuna/compute/simd.h> vectorises.
  template <int Slots, class Formula>
  void apply(Formula formula) const {
    apply(formula, std::make_index_sequence<Slots>());
  }

  /// `base` to the power of the unit's step, for bias correction.
  double power(double base) const {
    double result = 1;
    for (Index bits = step; bits > 0; bits >>= 1, base *= base) {
      if ((bits & 1) != 0) result *= base;
    }
    return result;
  }

 private:
  template <class Formula, std::size_t... Slot>
  void apply(Formula formula, std::index_sequence<Slot...>) const {
    simd::for_each(isa, size, [formula, unit = *this](Index i) {
      const float g = simd::clamp(unit.gradient[i] * unit.gradient_scale, -unit.gradient_limit,
                                  unit.gradient_limit);
      formula(unit.weights[i], g, std::get<Slot>(unit.slots)[i]...);
    });
  }
};

/// A value that a rule keeps for each weight.
struct Slot {
  std::string name;
  float initial = 0;
};

/// An optimizer's equations. The Optimizer decides which units step, and calls the rule for those
/// alone, from many threads at once.
class UpdateRule {
 public:
  virtual ~UpdateRule() = default;

  virtual std::vector<Slot> slots() const = 0;
  virtual void update(const UnitStep& unit) const = 0;

  double lr() const { return lr_; }
  double weight_decay() const { return weight_decay_; }

 protected:
  /// Reads `lr` and `weight_decay`, which every rule has.
  UpdateRule(Options& options, double default_lr, double default_weight_decay = 0);

  /// Reads `betas`, the decay rates of two moments.
  static std::array<double, 2> read_betas(Options& options, double first, double second);
  static float read_eps(Options& options, double fallback);

 private:
  double lr_;
  double weight_decay_;
};

}  // namespace lacuna
