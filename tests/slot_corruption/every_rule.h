#pragma once

#include <support/training.h>

#include <bit>
#include <ostream>

namespace lacuna::test {

/// An optimizer with some of its options turned on.
struct RuleVariant {
  std::string name;
  Value config;

  /// With weight decay, the quickest way to disturb a unit that should rest.
  std::shared_ptr<const UpdateRule> rule() const {
    Value decayed = config;
    decayed["lr"] = 0.01;
    decayed["weight_decay"] = 0.1;
    return plugin(catalog().optimizers, decayed);
  }
  friend void PrintTo(const RuleVariant& variant, std::ostream* out) { *out << variant.name; }
};

/// Every registered optimizer, with each combination that it accepts of the options that are off by
/// default. A new optimizer or option joins the suite by being registered.
inline std::vector<RuleVariant> every_rule() {
  std::vector<RuleVariant> all;
  for (const auto& entry : catalog().optimizers.entries()) {
    Options defaults;
    entry.make(defaults);
    std::vector<RuleVariant> variants{{entry.name, Value::map({{"type", entry.name}})}};
    for (const auto& [key, fallback, help] : defaults.declarations()) {
      const bool is_flag = fallback == Value(false);
      if (key == "weight_decay" || !(is_flag || fallback == Value(0))) continue;
      for (RuleVariant variant : std::vector(variants)) {
        variant.name += "_" + key;
        variant.config[key] = is_flag ? Value(true) : Value(0.5);
        variants.push_back(variant);
      }
    }
    for (const RuleVariant& variant : variants) {
      try {
        variant.rule();
        all.push_back(variant);
      } catch (const InputError&) {
        if (variant.name == entry.name) throw;
      }
    }
  }
  return all;
}

/// All that belongs to one unit.
struct UnitState {
  Index steps;
  std::vector<std::uint32_t> weights;
  std::vector<std::uint32_t> slots;
  std::vector<std::uint32_t> average;

  static UnitState of(const Optimizer& optimizer, const Parameter& parameter, Index unit) {
    const ParameterState& state = optimizer.state(parameter);
    const auto add_bits = [](ConstMatrixView values, std::vector<std::uint32_t>& bits) {
      for (const float x : values_of(values)) bits.push_back(std::bit_cast<std::uint32_t>(x));
    };
    UnitState result{state.steps.at(unit)};
    add_bits(state.layout.unit(parameter.values().data, unit), result.weights);
    for (const Matrix& slot : state.slots) add_bits(slot.view().row_range(unit, 1), result.slots);
    if (state.average.size() > 0) {
      add_bits(state.layout.unit(state.average.data(), unit), result.average);
    }
    return result;
  }

  bool operator==(const UnitState&) const = default;
  friend void PrintTo(const UnitState& state, std::ostream* out) {
    *out << state.steps << " steps, weights " << testing::PrintToString(state.weights) << ", slots "
         << testing::PrintToString(state.slots);
  }
};

}  // namespace lacuna::test
