#pragma once

#include <lacuna/core/index.h>

#include <algorithm>

namespace lacuna {

/// Asks for a row that will be read soon: all of a short one, or the start of a long one. The
/// processor's own prefetcher follows a long row, but cannot guess where the next one begins.
inline void prefetch_row(const float* row, Index size) {
  constexpr Index kFloatsInLine = 16;
  const Index wanted = size <= 16 * kFloatsInLine ? size : 4 * kFloatsInLine;
  for (Index at = 0; at < wanted; at += kFloatsInLine) __builtin_prefetch(row + at);
}

/// How many rows ahead to prefetch, so that the wait for memory passes while the others are used.
inline Index prefetch_distance(Index row_size) { return std::clamp<Index>(512 / row_size, 1, 8); }

}  // namespace lacuna
