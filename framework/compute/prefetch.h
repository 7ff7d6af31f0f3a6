#pragma once

namespace lacuna {

/// Asks for the first cache lines of a row that will be read soon. The processor's own prefetcher
/// follows a row once it has seen it begin, but cannot guess where the next one is.
inline void prefetch_start(const float* row) {
  constexpr int kLines = 4;
  constexpr int kFloatsInLine = 16;
  for (int at = 0; at < kLines * kFloatsInLine; at += kFloatsInLine) __builtin_prefetch(row + at);
}

}  // namespace lacuna
