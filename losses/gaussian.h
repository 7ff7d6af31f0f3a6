#pragma once

#include <lacuna/compute/math.h>
#include <lacuna/core/options.h>
#include <lacuna/model/loss.h>
#include <lacuna/model/normal.h>

namespace lacuna {

/// The negative log-likelihood of a normal distribution: of its density at an exact label, and of
/// its tail beyond a censored one (the Tobit model).
class GaussianNll final : public Loss {
 public:
  explicit GaussianNll(Options& /*options*/) {}

  std::string_view output_kind() const override { return output_kind::kNormal; }
  bool accepts_censoring() const override { return true; }
  bool can_be_negative() const override { return true; }

  void evaluate(const Task&, const LossBatch& batch) const override {
    for (Index i = 0; i < batch.targets.size(); ++i) {
      const Normal::Surprise surprise =
          Normal::from_outputs(batch.outputs.row(i))
              .surprise(batch.targets.values[i], batch.targets.censors[i]);
      batch.values[i] = static_cast<float>(surprise.value);
      batch.gradients(i, 0) = static_cast<float>(surprise.by_mean);
      batch.gradients(i, 1) =
          static_cast<float>(surprise.by_deviation * simd::sigmoid(batch.outputs(i, 1)));
    }
  }
};

}  // namespace lacuna
