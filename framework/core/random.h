#pragma once

#include <lacuna/core/index.h>

#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

namespace lacuna {

/// Random numbers as a pure function of a key and a counter. There is no state to share between
/// threads or to save in a checkpoint, and any draw can be made again on its own.
class Random {
 public:
  constexpr explicit Random(std::uint64_t seed = 0) : key_(mix(seed + kGolden)) {}

  /// An independent stream for one purpose, step or row.
  constexpr Random fork(std::uint64_t number) const { return Random(bits(number) ^ key_); }
  constexpr Random fork(std::string_view name) const {
    Random stream = fork(name.size());
    for (const char letter : name) stream = stream.fork(static_cast<unsigned char>(letter));
    return stream;
  }

  /// The SplitMix64 sequence that starts at this stream's key.
  constexpr std::uint64_t bits(std::uint64_t counter) const {
    return mix(key_ + (counter + 1) * kGolden);
  }

  /// Uniform in [0, 1), from 32-bit arithmetic alone so that a loop over counters vectorises.
  constexpr float uniform(std::uint32_t counter) const {
    std::uint32_t x = counter * 0x9e3779b9U + static_cast<std::uint32_t>(key_);
    x = (x ^ (x >> 16)) * 0x85ebca6bU + static_cast<std::uint32_t>(key_ >> 32);
    x = (x ^ (x >> 13)) * 0xc2b2ae35U;
    return static_cast<float>(static_cast<std::int32_t>(x >> 8)) * 0x1p-24F;
  }

  /// Standard normal.
  double normal(std::uint64_t counter) const;

  /// Uniform in [0, limit).
  constexpr Index below(Index limit, std::uint64_t counter) const {
    return static_cast<Index>(bits(counter) % static_cast<std::uint64_t>(limit));
  }

  template <class T>
  void shuffle(std::span<T> items) const {
    for (Index i = std::ssize(items) - 1; i > 0; --i) std::swap(items[i], items[below(i + 1, i)]);
  }

 private:
  static constexpr std::uint64_t kGolden = 0x9e3779b97f4a7c15ULL;

  static constexpr std::uint64_t mix(std::uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9ULL;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebULL;
    return x ^ (x >> 31);
  }

  std::uint64_t key_;
};

}  // namespace lacuna
