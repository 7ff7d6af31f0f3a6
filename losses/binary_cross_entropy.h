#pragma once

#include <lacuna/compute/math.h>
#include <lacuna/core/options.h>
#include <lacuna/model/loss.h>

#include <algorithm>

namespace lacuna {

/// −p y ln σ(z) − (1 − y) ln(1 − σ(z)) on the logit z, with positive weight p. Smoothing s moves y
/// to y(1 − s) + s/2.
class BinaryCrossEntropy final : public Loss {
 public:
  explicit BinaryCrossEntropy(Options& options) {
    constexpr const char* kHelp = "weight of positive labels; auto is negatives over positives";
    if (options.raw("pos_weight", kHelp, 1) != Value("auto")) {
      pos_weight_ = options.number("pos_weight", 1, kHelp, Range::positive());
    }
    smoothing_ = static_cast<float>(
        options.number("smoothing", 0, "moves labels towards one half", Range::fraction()));
  }

  std::string_view output_kind() const override { return output_kind::kLogit; }

  std::vector<double> fit(const Task&, const TaskLabels& targets) const override {
    if (pos_weight_) return {*pos_weight_};
    const auto positives = static_cast<double>(std::ranges::count(targets.values, 1.0F));
    const double negatives = static_cast<double>(targets.size()) - positives;
    return {positives > 0 && negatives > 0 ? negatives / positives : 1};
  }

  void evaluate(const Task& task, const LossBatch& batch) const override {
    batch.apply([p = static_cast<float>(task.loss_state[0]), s = smoothing_](float z, float label) {
      const float y = label * (1 - s) + s / 2;
      return LossPoint{p * y * simd::softplus(-z) + (1 - y) * simd::softplus(z),
                       (1 - y) * simd::sigmoid(z) - p * y * simd::sigmoid(-z)};
    });
  }

 private:
  std::optional<double> pos_weight_;
  float smoothing_ = 0;
};

}  // namespace lacuna
