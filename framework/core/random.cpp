#include <lacuna/core/random.h>

#include <cmath>
#include <numbers>

namespace lacuna {

double Random::normal(std::uint64_t counter) const {
  const auto open_unit = [&](std::uint64_t draw) {
    return (static_cast<double>(bits(draw) >> 12) + 0.5) * 0x1p-52;
  };
  // Box and Muller's transform.
  return std::sqrt(-2 * std::log(open_unit(2 * counter))) *
         std::cos(2 * std::numbers::pi * open_unit(2 * counter + 1));
}

}  // namespace lacuna
