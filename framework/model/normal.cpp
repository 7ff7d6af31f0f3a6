#include <lacuna/compute/math.h>
#include <lacuna/model/normal.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace lacuna {
namespace {

constexpr double kLogRootTwoPi = 0.9189385332046727;

struct NormalTail {
  double log_mass;  // ln P(Z > z)
  double hazard;    // the density at z over that mass
};

NormalTail normal_tail(double z) {
  constexpr double kFar = 25;  // erfc underflows at 38
  const double log_density = -z * z / 2 - kLogRootTwoPi;
  if (z < kFar) {
    const double log_mass = std::log(std::erfc(z / std::numbers::sqrt2) / 2);
    return {log_mass, std::exp(log_density - log_mass)};
  }
  const double hazard = z + 1 / (z + 2 / (z + 3 / z));  // Laplace's continued fraction
  return {log_density - std::log(hazard), hazard};
}

}  // namespace

Normal Normal::from_outputs(const float* outputs) {
  return {outputs[0], simd::softplus(outputs[1]) + kLeastDeviation};
}

double Normal::raw_deviation(double deviation) {
  const double excess = std::max(deviation - kLeastDeviation, kLeastDeviation);
  return excess + std::log(-std::expm1(-excess));
}

Normal::Surprise Normal::surprise(double target, Censor censor) const {
  const double z = (target - mean) / deviation;
  if (censor == Censor::exact) {
    return {z * z / 2 + std::log(deviation) + kLogRootTwoPi, -z / deviation,
            (1 - z * z) / deviation};
  }
  const auto side = static_cast<double>(censor);
  const NormalTail tail = normal_tail(side * z);
  const double by_mean = -side * tail.hazard / deviation;
  return {-tail.log_mass, by_mean, by_mean * z};
}

}  // namespace lacuna
