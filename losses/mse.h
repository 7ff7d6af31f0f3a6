#pragma once

#include <lacuna/core/options.h>
#include <lacuna/model/loss.h>

namespace lacuna {

/// (prediction − target)²
class Mse final : public Loss {
 public:
  explicit Mse(Options& /*options*/) {}

  std::string_view output_kind() const override { return output_kind::kValue; }
  bool accepts_censoring() const override { return true; }

  void evaluate(const Task&, const LossBatch& batch) const override {
    batch.apply_censored([](float prediction, float target) {
      const float error = prediction - target;
      return LossPoint{error * error, 2 * error};
    });
  }
};

}  // namespace lacuna
