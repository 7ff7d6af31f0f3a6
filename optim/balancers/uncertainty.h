#pragma once

#include <lacuna/train/balancer.h>

namespace lacuna {

/// Learns a log-variance s for each task, and minimises exp(−s)·loss + s (Kendall et al., 2018).
///
/// The term is added for each label, not for each batch. It is therefore exact under accumulation,
/// and s settles at the log of the task's mean loss however rare its labels are.
class UncertaintyBalancer final : public TaskBalancer {
 public:
  explicit UncertaintyBalancer(Options& options)
      : lr_scale_(options.number("lr_scale", 1, "multiplies the learning rate of the log-variances",
                                 Range::at_least(0))) {}

  /// Adds the parameter `balancer.HEAD.log_variance`, with a row for each task. A head whose loss
  /// can be negative, such as a Gaussian one that learns its own variance, keeps the weight 1.
  Node balance(const ModelHead& head) override;

 private:
  double lr_scale_;
};

}  // namespace lacuna
