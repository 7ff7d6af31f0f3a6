#pragma once

#define XXH_STATIC_LINKING_ONLY  // for a state that needs no allocation
#include <xxhash.h>

#include <cstdint>
#include <iterator>

namespace lacuna::data {

/// Hashes a series of arrays. Where one ends and the next starts is part of the hash.
class Hasher {
 public:
  Hasher() { XXH64_reset(&state_, 0); }

  template <class Array>
  void add(const Array& items) {
    const std::size_t bytes = std::size(items) * sizeof(*std::data(items));
    XXH64_update(&state_, &bytes, sizeof bytes);
    if (bytes > 0) XXH64_update(&state_, std::data(items), bytes);
  }
  std::uint64_t digest() const { return XXH64_digest(&state_); }

 private:
  XXH64_state_t state_{};
};

}  // namespace lacuna::data
