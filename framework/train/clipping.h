#pragma once

#include <lacuna/graph/gradient.h>
#include <lacuna/train/pieces.h>

#include <optional>
#include <span>
#include <vector>

namespace lacuna {

/// The norm over present gradients. Keep one to measure every step without allocating.
class GlobalNorm {
 public:
  /// Nothing if no gradient is present. It is not finite only if some value is not.
  std::optional<double> measure(std::span<const Gradient> gradients, Executor& executor);

  /// The norm of each gradient that was last measured, and 0 for an absent one.
  std::span<const double> norms() const { return norms_; }

 private:
  Pieces pieces_;
  std::vector<double> squares_;
  std::vector<double> norms_;
};

/// Scales present gradients by `limit / max(norm, limit)`. Absent ones stay absent.
void clip_to_norm(std::span<Gradient> gradients, double norm, double limit);

/// Measures and clips, and returns the norm from before. A norm that is not finite clips nothing,
/// so that the optimizer can still name the parameter at fault.
std::optional<double> clip_by_global_norm(std::span<Gradient> gradients, double limit,
                                          Executor& executor);

}  // namespace lacuna
