#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <numbers>

/// Elementary functions without branches or calls, so that loops which use them vectorise. They are
/// good to a few units in the last place of float32, and pass NaN on.
namespace lacuna::simd {

inline float max(float a, float b) { return a < b ? b : a; }
inline float min(float a, float b) { return b < a ? b : a; }
inline float clamp(float x, float low, float high) { return min(max(x, low), high); }
inline float sign(float x) { return (x > 0 ? 1.0F : 0.0F) - (x < 0 ? 1.0F : 0.0F); }

inline float exp(float x) {
  // x = n ln 2 + r, with ln 2 in two parts so that n times the first is exact.
  constexpr float kRounder = 0x1.8p23F;  // adding it leaves the nearest integer in the low bits
  const float bounded = clamp(x, -87.3F, 88.3F);
  const float shifted = bounded * std::numbers::log2e_v<float> + kRounder;
  const float n = shifted - kRounder;
  const float r = bounded - n * 0.693359375F + n * 2.12194440e-4F;
  const float series =
      1 + r * (1 + r * (1.0F / 2 +
                        r * (1.0F / 6 +
                             r * (1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720 + r / 5040))))));
  const float result =
      series * std::bit_cast<float>((std::bit_cast<std::uint32_t>(shifted) + 127) << 23);
  const float beyond = x < 0 ? 0 : std::numeric_limits<float>::infinity();
  return std::abs(x - bounded) > 0 ? beyond : result;
}

namespace detail {

// ln((1 + s) / (1 - s)), for |s| up to 1/3.
inline float log_ratio(float s) {
  const float z = s * s;
  return 2 * s *
         (1 + z * (1.0F / 3 +
                   z * (1.0F / 5 +
                        z * (1.0F / 7 + z * (1.0F / 9 + z * (1.0F / 11 + z * (1.0F / 13)))))));
}

}  // namespace detail

/// For a positive, normal `x`.
inline float log(float x) {
  // x = m 2^e, with m between √½ and √2.
  const auto bits = std::bit_cast<std::uint32_t>(x);
  const std::int32_t e = static_cast<std::int32_t>(bits - 0x3f3504f3U) >> 23;
  const auto m = std::bit_cast<float>(bits - (static_cast<std::uint32_t>(e) << 23));
  const float result =
      static_cast<float>(e) * std::numbers::ln2_v<float> + detail::log_ratio((m - 1) / (m + 1));
  return x < std::numeric_limits<float>::infinity() ? result : x;
}

/// ln(1 + e^x)
inline float softplus(float x) {
  const float small = exp(-std::abs(x));
  return max(x, 0) + detail::log_ratio(small / (2 + small));
}

inline float sigmoid(float x) {
  const float small = exp(-std::abs(x));
  return (x < 0 ? small : 1) / (1 + small);
}

inline float tanh(float x) {
  const float z = x * x;
  const float near_zero =
      x * (1 + z * (-1.0F / 3 + z * (2.0F / 15 + z * (-17.0F / 315 + z * (62.0F / 2835)))));
  const float small = exp(-2 * std::abs(x));
  return z < 0.0625F ? near_zero : std::copysign((1 - small) / (1 + small), x);
}

/// The standard normal density.
inline float normal_pdf(float x) { return 0.39894228F * exp(-0.5F * x * x); }

/// The standard normal distribution function, to within 3e-7 (Abramowitz and Stegun, 26.2.17).
inline float normal_cdf(float x) {
  const float t = 1 / (1 + 0.2316419F * std::abs(x));
  const float tail =
      normal_pdf(x) * t *
      (0.31938153F +
       t * (-0.356563782F + t * (1.781477937F + t * (-1.821255978F + t * 1.330274429F))));
  return x < 0 ? tail : 1 - tail;
}

}  // namespace lacuna::simd
