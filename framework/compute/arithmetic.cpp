#include <lacuna/compute/arithmetic.h>
#include <lacuna/compute/kernels.h>
#include <lacuna/compute/simd.h>

#include <algorithm>

namespace lacuna {

void scale_into(Isa isa, float* target, const float* source, float factor, Index size,
                bool accumulate) {
  if (accumulate) {
    simd::for_each(isa, size, [=](Index i) { target[i] += factor * source[i]; });
  } else {
    simd::for_each(isa, size, [=](Index i) { target[i] = factor * source[i]; });
  }
}

void scale_into(Executor& executor, MatrixView target, ConstMatrixView source, float factor,
                bool accumulate) {
  executor.for_ranges(target.rows, target.cols, [&](Index begin, Index end, Worker& worker) {
    for (Index r = begin; r < end; ++r) {
      scale_into(worker.isa(), target.row(r), source.row(r), factor, target.cols, accumulate);
    }
  });
}

void sum_rows(Executor& executor, ConstMatrixView source, float* out, bool accumulate) {
  constexpr Index kStrip = 128;
  const auto sum_strips = [&](Index begin, Index end, Worker& worker) {
    const Index first = begin * kStrip;
    const Index cols = std::min(end * kStrip, source.cols) - first;
    worker.kernels().sum_rows(source.col_range(first, cols), out + first, accumulate);
  };
  executor.for_ranges(ceil_div(source.cols, kStrip), source.rows * kStrip / 4, sum_strips);
}

}  // namespace lacuna
