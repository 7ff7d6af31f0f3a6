#pragma once

#include <lacuna/compute/arithmetic.h>
#include <lacuna/compute/simd.h>
#include <lacuna/graph/op.h>

#include <algorithm>

// The parallel loops that ops are written with.
namespace lacuna {

/// gradient * slope, but 0 for the 0 in an absent cell, whose slope may be NaN.
inline float chain(float gradient, float slope) {
  const float product = gradient * slope;
  return gradient == 0 ? 0 : product;
}

/// Sets each cell of `target` to `formula` of the sources' cells, or adds that. The sources have
/// the target's shape. Write the formula as the body of `simd::for_each`.
template <class Formula, class... Views>
void map_cells(Executor& executor, GradientTarget target, Formula formula, Views... sources) {
  const MatrixView out = target.values;
  const auto run = [&](Isa isa, Index count, float* result, const auto*... values) {
    simd::for_each(isa, count, [=, accumulate = target.accumulate](Index i) {
      const float value = formula(values[i]...);
      const float total = result[i] + value;
      result[i] = accumulate ? total : value;
    });
  };
  if (out.stride == out.cols && ((sources.stride == out.cols) && ...)) {
    executor.for_ranges(out.size(), 1, [&](Index begin, Index end, Worker& worker) {
      run(worker.isa(), end - begin, out.data + begin, (sources.data + begin)...);
    });
    return;
  }
  executor.for_ranges(out.rows, out.cols, [&](Index begin, Index end, Worker& worker) {
    for (Index r = begin; r < end; ++r) run(worker.isa(), out.cols, out.row(r), sources.row(r)...);
  });
}

/// Calls `body(row, worker)` for each row, in parallel.
template <class Body>
void for_each_row(Executor& executor, Index rows, Index row_cost, const Body& body) {
  executor.for_ranges(rows, row_cost, [&](Index begin, Index end, Worker& worker) {
    for (Index row = begin; row < end; ++row) body(row, worker);
  });
}

/// Gives an input that has the output's rows its gradient, if it wants one. `write(row, result,
/// worker)` fills in one row, and is called for present rows only. Scratch buffer 0 is taken.
template <class Write>
void give_row_by_row(const BackwardContext& context, int input, const Write& write) {
  if (!context.wants(input)) return;
  const GradientTarget target = context.gradient(input);
  const MatrixView out = target.values;
  const Presence& present = context.output_presence();
  const Index cost = std::max(out.cols, present.cols());
  for_each_row(context.executor(), out.rows, cost, [&](Index row, Worker& worker) {
    if (!present.has_row(row)) {
      if (!target.accumulate) std::fill_n(out.row(row), out.cols, 0.0F);
      return;
    }
    float* result = target.accumulate ? worker.scratch(0, 1, out.cols).data : out.row(row);
    write(row, result, worker);
    if (target.accumulate) scale_into(worker.isa(), out.row(row), result, 1, out.cols, true);
  });
}

}  // namespace lacuna
