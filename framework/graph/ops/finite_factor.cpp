#include <lacuna/graph/ops/finite_factor.h>

#include <cmath>

namespace lacuna {

ConstMatrixView finite_factor(ConstMatrixView factor, Lines lines, const Presence& output,
                              Lines output_lines, Matrix& spare) {
  const bool by_output_row = output_lines == Lines::rows;
  if (by_output_row ? output.is_full() : !output.splits_rows()) return factor;
  const std::span<const Id> columns = by_output_row ? std::span<const Id>() : output.columns();
  const auto line_of = [&](auto matrix, Index k) {
    return lines == Lines::rows ? matrix.row_range(k, 1) : matrix.col_range(k, 1);
  };
  bool copied = false;
  for (Index k = 0; k < (lines == Lines::rows ? factor.rows : factor.cols); ++k) {
    if (by_output_row ? output.has_row(k) : std::ranges::binary_search(columns, k)) continue;
    const ConstMatrixView line = line_of(factor, k);
    int faults = 0;
    for (Index r = 0; r < line.rows; ++r) {
      for (Index c = 0; c < line.cols; ++c) faults += std::isfinite(line(r, c)) ? 0 : 1;
    }
    if (faults == 0) continue;
    if (!copied) spare.assign(factor);
    copied = true;
    fill(line_of(spare.view(), k), 0);
  }
  return copied ? ConstMatrixView(spare.view()) : factor;
}

}  // namespace lacuna
