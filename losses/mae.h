#pragma once

#include <lacuna/compute/math.h>
#include <lacuna/core/options.h>
#include <lacuna/model/loss.h>

namespace lacuna {

/// |prediction − target|
class Mae final : public Loss {
 public:
  explicit Mae(Options& /*options*/) {}

  std::string_view output_kind() const override { return output_kind::kValue; }
  bool accepts_censoring() const override { return true; }

  void evaluate(const Task&, const LossBatch& batch) const override {
    batch.apply_censored([](float prediction, float target) {
      return LossPoint{std::abs(prediction - target), simd::sign(prediction - target)};
    });
  }
};

}  // namespace lacuna
