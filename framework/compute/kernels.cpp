#include <lacuna/compute/kernels.h>
#include <lacuna/compute/prefetch.h>
#include <lacuna/core/error.h>

#include <algorithm>
#include <array>
#include <string>

// Highway includes this file again for each instruction set.
// clang-format off
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "lacuna/compute/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace lacuna::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Wide = hn::ScalableTag<float>;
using Single = hn::CappedTag<float, 1>;
constexpr Index kLanes = hn::MaxLanes(Wide());

// Sums `kVectors` vectors' worth of columns from `first` on. `term(k)` gives a row and its weight.
template <class Tag, Index kVectors, class Term>
HWY_INLINE void sum_columns(Index first, Index count, const Term& term, float* out,
                            bool accumulate) {
  constexpr Tag kTag;
  constexpr Index kStep = hn::MaxLanes(kTag);
  std::array<hn::Vec<Tag>, kVectors> sums;
  for (Index v = 0; v < kVectors; ++v) {
    sums[v] = accumulate ? hn::LoadU(kTag, out + first + v * kStep) : hn::Zero(kTag);
  }
  for (Index k = 0; k < count; ++k) {
    const auto [row, weight] = term(k);
    const auto scale = hn::Set(kTag, weight);
    for (Index v = 0; v < kVectors; ++v) {
      sums[v] = hn::MulAdd(scale, hn::LoadU(kTag, row + first + v * kStep), sums[v]);
    }
  }
  for (Index v = 0; v < kVectors; ++v) hn::StoreU(sums[v], kTag, out + first + v * kStep);
}

template <class Term>
HWY_INLINE void sum_terms(Index cols, Index count, const Term& term, float* out, bool accumulate) {
  Index c = 0;
  for (; c + 8 * kLanes <= cols; c += 8 * kLanes) {
    sum_columns<Wide, 8>(c, count, term, out, accumulate);
  }
  for (; c + 4 * kLanes <= cols; c += 4 * kLanes) {
    sum_columns<Wide, 4>(c, count, term, out, accumulate);
  }
  for (; c + kLanes <= cols; c += kLanes) sum_columns<Wide, 1>(c, count, term, out, accumulate);
  for (; c < cols; ++c) sum_columns<Single, 1>(c, count, term, out, accumulate);
}

void combine_rows(ConstMatrixView source, RowSelection selection, float* out, bool accumulate) {
  // Long rows are read a few at a time from end to end, as streams that the prefetcher can follow.
  constexpr Index kStreams = 8;
  const Index group = source.cols > 16 * kLanes ? kStreams : selection.count;
  Index first = 0;
  do {
    const Index count = std::min(group, selection.count - first);
    for (Index k = first + count; k < std::min(first + count + group, selection.count); ++k) {
      prefetch_row(source.row(selection.rows[k]), source.cols);
    }
    const auto term = [&](Index k) {
      return std::pair(source.row(selection.rows[first + k]), selection.weights[first + k]);
    };
    sum_terms(source.cols, count, term, out, accumulate || first > 0);
    first += count;
  } while (first < selection.count);
}

void sum_rows(ConstMatrixView source, float* out, bool accumulate) {
  const auto term = [&](Index k) { return std::pair(source.row(k), 1.0F); };
  sum_terms(source.cols, source.rows, term, out, accumulate);
}

HWY_INLINE float total(hn::Vec<Wide> vector) { return hn::GetLane(hn::SumOfLanes(Wide(), vector)); }

// `kRows` dot products with one vector, each in `kChains` independent sums to hide latency.
template <Index kRows, Index kChains>
HWY_INLINE void dot_group(const std::array<const float*, kRows>& rows, const float* vector,
                          Index size, float* out) {
  constexpr Wide kTag;
  std::array<hn::Vec<Wide>, kRows * kChains> sums;
  for (auto& partial : sums) partial = hn::Zero(kTag);
  const auto add_vector = [&](Index at, Index chain) HWY_ATTR {
    const auto x = hn::LoadU(kTag, vector + at);
    for (Index r = 0; r < kRows; ++r) {
      auto& partial = sums[r * kChains + chain];
      partial = hn::MulAdd(x, hn::LoadU(kTag, rows[r] + at), partial);
    }
  };
  Index c = 0;
  for (; c + kChains * kLanes <= size; c += kChains * kLanes) {
    for (Index chain = 0; chain < kChains; ++chain) add_vector(c + chain * kLanes, chain);
  }
  for (; c + kLanes <= size; c += kLanes) add_vector(c, 0);
  for (Index r = 0; r < kRows; ++r) {
    auto all = sums[r * kChains];
    for (Index chain = 1; chain < kChains; ++chain) all = hn::Add(all, sums[r * kChains + chain]);
    out[r] = total(all);
    for (Index tail = c; tail < size; ++tail) out[r] += rows[r][tail] * vector[tail];
  }
}

float dot(const float* a, const float* b, Index size) {
  float result = 0;
  dot_group<1, 8>({a}, b, size, &result);
  return result;
}

void dot_rows(ConstMatrixView source, const Id* rows, Index count, const float* vector,
              float* out) {
  Index k = 0;
  for (; k + 4 <= count; k += 4) {
    dot_group<4, 2>({source.row(rows[k]), source.row(rows[k + 1]), source.row(rows[k + 2]),
                     source.row(rows[k + 3])},
                    vector, source.cols, out + k);
  }
  for (; k < count; ++k) out[k] = dot(source.row(rows[k]), vector, source.cols);
}

float sum(const float* values, Index size) {
  constexpr Wide kTag;
  auto partial = hn::Zero(kTag);
  Index c = 0;
  for (; c + kLanes <= size; c += kLanes) partial = hn::Add(partial, hn::LoadU(kTag, values + c));
  float result = total(partial);
  for (; c < size; ++c) result += values[c];
  return result;
}

[[maybe_unused]] constexpr Kernels kKernels{combine_rows, dot_rows, sum_rows, dot, sum};

}  // namespace
}  // namespace lacuna::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace lacuna {
namespace {

// Null for an instruction set that is not compiled in, or that the processor lacks.
const Kernels* find_kernels(Isa isa) {
  [[maybe_unused]] const auto runs = [](auto target) {
    // Asked once: under a hypervisor the processor takes many microseconds to answer.
    static const auto supported = hwy::SupportedTargets();
    return (supported & target) != 0;
  };
#if HWY_TARGETS & HWY_AVX3
  if (isa == Isa::avx512 && runs(HWY_AVX3)) return &N_AVX3::kKernels;
#endif
#if HWY_TARGETS & HWY_AVX2
  if (isa == Isa::avx2 && runs(HWY_AVX2)) return &N_AVX2::kKernels;
#endif
  return isa == Isa::baseline ? &HWY_STATIC_DISPATCH(kKernels) : nullptr;
}

}  // namespace

const Kernels& kernels_for(Isa isa) {
  const Kernels* kernels = find_kernels(isa);
  if (kernels == nullptr)
    throw InputError("this processor cannot run " + std::string(name_of(isa)));
  return *kernels;
}

std::vector<Isa> supported_isas() {
  std::vector<Isa> isas{Isa::baseline, Isa::avx2, Isa::avx512};
  std::erase_if(isas, [](Isa isa) { return find_kernels(isa) == nullptr; });
  return isas;
}

Isa best_isa() { return supported_isas().back(); }

std::string_view name_of(Isa isa) {
  constexpr std::array kNames{"baseline", "avx2", "avx512"};
  return kNames.at(static_cast<std::size_t>(isa));
}

}  // namespace lacuna
#endif
