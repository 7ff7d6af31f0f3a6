#pragma once

#include <lacuna/compute/math.h>
#include <lacuna/core/options.h>
#include <lacuna/model/loss.h>

namespace lacuna {

/// eᶻ − y − y(z − ln y) on the log rate z: the Poisson likelihood, shifted to be 0 at a perfect
/// prediction, which is half the deviance.
class Poisson final : public Loss {
 public:
  explicit Poisson(Options& /*options*/) {}

  std::string_view output_kind() const override { return output_kind::kLogRate; }
  bool accepts_censoring() const override { return true; }

  void evaluate(const Task&, const LossBatch& batch) const override {
    batch.apply_censored([](float z, float y) {
      // Beyond this eᶻ goes on as its tangent, so that an optimizer can still square the gradient.
      constexpr float kLargestLogRate = 30;
      const float bounded = simd::min(z, kLargestLogRate);
      const float rate = simd::exp(bounded);
      const float log_y = simd::log(simd::max(y, std::numeric_limits<float>::min()));
      return LossPoint{rate * (1 + (z - bounded)) - y - y * (z - log_y), rate - y};
    });
  }
};

}  // namespace lacuna
