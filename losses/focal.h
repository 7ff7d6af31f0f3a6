#pragma once

#include <lacuna/compute/math.h>
#include <lacuna/core/options.h>
#include <lacuna/model/loss.h>

namespace lacuna {

/// −a (1 − p)ᵞ ln p, where p is the probability given to the label (Lin et al., 2017). With
/// `alpha`, a is α for a positive and 1 − α for a negative; without, it is 1.
class Focal final : public Loss {
 public:
  explicit Focal(Options& options)
      : gamma_(static_cast<float>(options.number("gamma", 2, "how much easy labels are discounted",
                                                 Range::between(0, 100)))) {
    if (const auto alpha = options.optional_number(
            "alpha", "weight of positive labels; negatives get the rest", {0, 1, true, true})) {
      positive_ = static_cast<float>(*alpha);
      negative_ = 1 - positive_;
    }
  }

  std::string_view output_kind() const override { return output_kind::kLogit; }

  void evaluate(const Task&, const LossBatch& batch) const override {
    batch.apply([gamma = gamma_, positive = positive_, negative = negative_](float z, float y) {
      const float side = 2 * y - 1;
      const float margin = side * z;
      const float surprise = simd::softplus(-margin);
      const float weight =
          (y > 0 ? positive : negative) * simd::exp(-gamma * simd::softplus(margin));
      return LossPoint{
          weight * surprise,
          -side * weight * (gamma * simd::sigmoid(margin) * surprise + simd::sigmoid(-margin))};
    });
  }

 private:
  float gamma_;
  float positive_ = 1;
  float negative_ = 1;
};

}  // namespace lacuna
