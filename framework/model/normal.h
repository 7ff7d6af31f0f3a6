#pragma once

#include <lacuna/data/dataset.h>

namespace lacuna {

/// The normal distribution that a mean and a raw deviation stand for. The deviation is
/// softplus(raw) + kLeastDeviation, which bounds the loss of a perfect fit.
struct Normal {
  static constexpr double kLeastDeviation = 1e-3;

  double mean;
  double deviation;

  static Normal from_outputs(const float* outputs);
  /// The raw output that gives a deviation, or a little more than the least one.
  static double raw_deviation(double deviation);

  /// A negative log-likelihood, and its derivatives.
  struct Surprise {
    double value;
    double by_mean;
    double by_deviation;
  };
  /// From the density at an exact target, and from the tail beyond a censored one.
  Surprise surprise(double target, Censor censor) const;
};

}  // namespace lacuna
