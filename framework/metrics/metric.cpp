#include <lacuna/core/error.h>
#include <lacuna/metrics/metric.h>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lacuna {

Metric Metric::of(double number) {
  return std::isfinite(number) ? Metric{number, ""} : undefined("the score is not finite");
}

std::optional<Metric> unscorable(std::span<const float> predictions,
                                 std::span<const float> labels) {
  if (predictions.size() != labels.size()) {
    throw Error(fmt::format("cannot score {} predictions against {} labels", predictions.size(),
                            labels.size()));
  }
  const auto finite = [](std::span<const float> values) {
    return std::ranges::all_of(values, [](float x) { return std::isfinite(x); });
  };
  if (labels.empty()) return Metric::undefined("no labels");
  if (!finite(predictions)) return Metric::undefined("a prediction is not finite");
  if (!finite(labels)) return Metric::undefined("a label is not finite");
  return std::nullopt;
}

}  // namespace lacuna
