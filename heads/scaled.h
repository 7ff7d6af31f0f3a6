#pragma once

#include <lacuna/model/label_scale.h>
#include <lacuna/model/loss.h>

namespace lacuna {

/// What the heads for real numbers share: their labels reach the loss through a LabelScale.
class ScaledHead : public Head {
 public:
  explicit ScaledHead(Options& options) : scale_(options) {}

  LabelKind label_kind() const override { return LabelKind::real; }
  std::optional<std::string> reject(float label) const override { return scale_.reject(label); }
  std::vector<double> fit(const Task&, const TaskLabels& labels) const override {
    return scale_.fit(labels);
  }
  bool accepts_state(const Task& task) const override { return LabelScale::is_sound(task); }
  void to_targets(const Task& task, std::span<float> labels) const override {
    scale_.to_targets(task, labels);
  }

  const LabelScale& scale() const { return scale_; }

 private:
  LabelScale scale_;
};

}  // namespace lacuna
