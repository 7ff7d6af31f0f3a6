#pragma once

#include <lacuna/compute/math.h>
#include <lacuna/core/options.h>
#include <lacuna/model/loss.h>

namespace lacuna {

/// −ln P(class): a binary cross-entropy for each step that the label climbs, and one for the step
/// at which it stops.
class OrdinalCrossEntropy final : public Loss {
 public:
  explicit OrdinalCrossEntropy(Options& /*options*/) {}

  std::string_view output_kind() const override { return output_kind::kStepLogits; }

  void evaluate(const Task& task, const LossBatch& batch) const override {
    const Index steps = std::ssize(task.classes) - 1;
    for (Index i = 0; i < batch.targets.size(); ++i) {
      const auto label = static_cast<Index>(batch.targets.values[i]);
      batch.values[i] = 0;
      for (Index k = 0; k < task.outputs; ++k) {
        batch.gradients(i, k) = 0;
        if (k > label || k >= steps) continue;
        const float side = k < label ? -1 : 1;
        batch.values[i] += simd::softplus(side * batch.outputs(i, k));
        batch.gradients(i, k) = side * simd::sigmoid(side * batch.outputs(i, k));
      }
    }
  }
};

}  // namespace lacuna
