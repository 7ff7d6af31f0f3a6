#pragma once

#include <lacuna/core/options.h>
#include <lacuna/model/loss.h>

namespace lacuna {

/// The mean over the quantiles τ of τ(y − q) for an output q below y, and (1 − τ)(q − y) above.
class Pinball final : public Loss {
 public:
  explicit Pinball(Options& /*options*/) {}

  std::string_view output_kind() const override { return output_kind::kQuantiles; }
  bool accepts_censoring() const override { return true; }

  void evaluate(const Task& task, const LossBatch& batch) const override {
    const std::span<const double> levels = quantile_levels(task);
    const float share = 1 / static_cast<float>(task.outputs);
    for (Index i = 0; i < batch.targets.size(); ++i) {
      batch.values[i] = 0;
      for (Index q = 0; q < task.outputs; ++q) {
        const float error = batch.outputs(i, q) - batch.targets.values[i];
        const auto slope = share * static_cast<float>(error > 0 ? 1 - levels[q] : -levels[q]);
        batch.gradients(i, q) = allows(batch.targets.censors[i], error) ? 0 : slope;
        batch.values[i] += batch.gradients(i, q) * error;
      }
    }
  }
};

}  // namespace lacuna
