#pragma once

#include <lacuna/core/matrix.h>
#include <lacuna/core/random.h>

#include <cstdlib>
#include <iostream>
#include <string_view>

/// Prints a claim, and ends the program with a failure unless it holds.
inline void check(bool holds, std::string_view claim) {
  std::cout << (holds ? "ok: " : "FAILED: ") << claim << '\n';
  if (!holds) std::exit(EXIT_FAILURE);
}

/// Simulated data: standard normal numbers, the same for the same seed.
inline lacuna::Matrix simulated(lacuna::Index rows, lacuna::Index cols, std::uint64_t seed) {
  const lacuna::Random random(seed);
  lacuna::Matrix result(rows, cols);
  std::uint64_t counter = 0;
  for (float& value : result.values()) value = static_cast<float>(random.normal(counter++));
  return result;
}
