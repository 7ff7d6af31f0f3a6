#include "fuzz/targets.h"

#include <cstdint>
#include <cstdlib>
#include <stdexcept>

namespace {

const lacuna::fuzz::Target& chosen_target() {
  const char* name = std::getenv("LACUNA_FUZZ_TARGET");
  for (const auto& target : lacuna::fuzz::targets()) {
    if (name != nullptr && target.name == name) return target;
  }
  throw std::invalid_argument("LACUNA_FUZZ_TARGET names no target; run scripts/fuzz");
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto& target = chosen_target();
  target.run({reinterpret_cast<const char*>(data), size});
  return 0;
}
