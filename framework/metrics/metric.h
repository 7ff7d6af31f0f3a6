#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>

namespace lacuna {

/// A score, or the reason why there is none.
struct Metric {
  std::optional<double> value;
  std::string reason;  ///< Empty if there is a value.

  static Metric undefined(std::string why) { return {std::nullopt, std::move(why)}; }
  /// Undefined if `number` is NaN or infinite.
  static Metric of(double number);
};

/// The undefined metric to return if these cannot be scored at all: there are no labels, or a
/// number is not finite. Throws Error if the lengths differ.
std::optional<Metric> unscorable(std::span<const float> predictions, std::span<const float> labels);

}  // namespace lacuna
