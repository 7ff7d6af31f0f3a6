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

  /// The mean on the transformed scale, on which errors are measured.
  void average(const Task& task, std::span<const MemberOutputs> members,
               MatrixView outputs) const override {
    for (Index r = 0; r < outputs.rows; ++r) {
      for (Index c = 0; c < outputs.cols; ++c) {
        outputs(r, c) = static_cast<float>(mean_over(members, [&](const MemberOutputs& member) {
          return LabelScale::restandardize(*member.task, task, member.outputs(r, c));
        }));
      }
    }
  }

  const LabelScale& scale() const { return scale_; }

 private:
  LabelScale scale_;
};

}  // namespace lacuna
