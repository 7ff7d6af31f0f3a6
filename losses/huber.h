#pragma once

#include <lacuna/compute/math.h>
#include <lacuna/core/options.h>
#include <lacuna/model/loss.h>

namespace lacuna {

/// e²/2 for an error e within ±δ, and δ(|e| − δ/2) beyond.
class Huber final : public Loss {
 public:
  explicit Huber(Options& options)
      : delta_(static_cast<float>(
            options.number("delta", 1, "the error, after standardising, from which it is linear",
                           Range::positive()))) {}

  std::string_view output_kind() const override { return output_kind::kValue; }
  bool accepts_censoring() const override { return true; }

  void evaluate(const Task&, const LossBatch& batch) const override {
    batch.apply_censored([delta = delta_](float prediction, float target) {
      const float error = prediction - target;
      const float slope = simd::clamp(error, -delta, delta);
      return LossPoint{slope * (error - slope / 2), slope};
    });
  }

 private:
  float delta_;
};

}  // namespace lacuna
