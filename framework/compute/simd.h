#pragma once

#include <lacuna/compute/isa.h>
#include <lacuna/core/index.h>

namespace lacuna::simd {
namespace detail {

// The body is taken by value: as a local, its captures cannot alias what it writes.
template <class Body>
[[gnu::always_inline]] inline void loop(Index count, Body body) {
#pragma omp simd
  for (Index i = 0; i < count; ++i) body(i);
}

template <class Body>
[[gnu::flatten]] void loop_baseline(Index count, const Body& body) {
  loop(count, body);
}

#if defined(__x86_64__)
template <class Body>
[[gnu::flatten, gnu::target("avx2,fma")]] void loop_avx2(Index count, const Body& body) {
  loop(count, body);
}

template <class Body>
[[gnu::flatten, gnu::target("avx512f,avx512dq,avx512bw,avx512vl,fma")]] void loop_avx512(
    Index count, const Body& body) {
  loop(count, body);
}
#endif

}  // namespace detail

/// Calls `body(i)` for each i below `count`, in vectors of the given instruction set.
///
/// Write the body as scalar code; it is compiled once for each instruction set. Iterations must
/// be independent, so no sums. Capture by value, choose with `?:` between values that are already
/// computed, and take exp and log from <lacuna/compute/math.h>.
template <class Body>
void for_each([[maybe_unused]] Isa isa, Index count, const Body& body) {
#if defined(__x86_64__)
  if (isa == Isa::avx512) return detail::loop_avx512(count, body);
  if (isa == Isa::avx2) return detail::loop_avx2(count, body);
#endif
  detail::loop_baseline(count, body);
}

}  // namespace lacuna::simd
