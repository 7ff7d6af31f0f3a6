#pragma once

#include <lacuna/compute/math.h>
#include <lacuna/core/options.h>
#include <lacuna/model/loss.h>

#include <algorithm>

namespace lacuna {

/// −ln softmax(z)ᵧ
class SoftmaxCrossEntropy final : public Loss {
 public:
  explicit SoftmaxCrossEntropy(Options& /*options*/) {}

  std::string_view output_kind() const override { return output_kind::kClassLogits; }

  void evaluate(const Task& task, const LossBatch& batch) const override {
    for (Index i = 0; i < batch.targets.size(); ++i) {
      const float* z = batch.outputs.row(i);
      float* gradient = batch.gradients.row(i);
      const auto label = static_cast<Index>(batch.targets.values[i]);
      const float largest = *std::max_element(z, z + task.outputs);
      float sum = 0;
      for (Index c = 0; c < task.outputs; ++c) sum += gradient[c] = simd::exp(z[c] - largest);
      for (Index c = 0; c < task.outputs; ++c) gradient[c] /= sum;
      gradient[label] -= 1;
      batch.values[i] = simd::log(sum) - (z[label] - largest);
    }
  }
};

}  // namespace lacuna
