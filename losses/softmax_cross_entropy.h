#pragma once

#include <lacuna/compute/math.h>
#include <lacuna/losses/class_weights.h>
#include <lacuna/model/loss.h>

#include <algorithm>

namespace lacuna {

/// −Σ wₖ tₖ ln softmax(z)ₖ, with class weights w. The target t is 1 at the label, and smoothing s
/// spreads a share s of it evenly over the classes.
class SoftmaxCrossEntropy final : public Loss {
 public:
  explicit SoftmaxCrossEntropy(Options& options)
      : class_weights_(options),
        smoothing_(static_cast<float>(
            options.number("smoothing", 0, "share of a label that is spread over all classes",
                           Range::fraction()))) {}

  std::string_view output_kind() const override { return output_kind::kClassLogits; }

  std::vector<double> fit(const Task& task, const TaskLabels& targets) const override {
    return class_weights_.fit(task, targets);
  }

  void evaluate(const Task& task, const LossBatch& batch) const override {
    const Index classes = task.outputs;
    const float spread = smoothing_ / static_cast<float>(classes);
    for (Index i = 0; i < batch.targets.size(); ++i) {
      const float* z = batch.outputs.row(i);
      float* gradient = batch.gradients.row(i);
      const auto target = [&, label = static_cast<Index>(batch.targets.values[i])](Index c) {
        return static_cast<float>(task.loss_state[c]) *
               (spread + (c == label ? 1 - smoothing_ : 0));
      };
      const float largest = *std::max_element(z, z + classes);
      float sum = 0;
      float total_target = 0;
      float shortfall = 0;
      for (Index c = 0; c < classes; ++c) {
        sum += gradient[c] = simd::exp(z[c] - largest);
        total_target += target(c);
        shortfall += target(c) * (largest - z[c]);
      }
      for (Index c = 0; c < classes; ++c)
        gradient[c] = gradient[c] / sum * total_target - target(c);
      batch.values[i] = total_target * simd::log(sum) + shortfall;
    }
  }

 private:
  ClassWeights class_weights_;
  float smoothing_;
};

}  // namespace lacuna
