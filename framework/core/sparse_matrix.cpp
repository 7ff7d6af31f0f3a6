#include <lacuna/core/error.h>
#include <lacuna/core/sparse_matrix.h>

#include <fmt/core.h>

#include <algorithm>

namespace lacuna {

void SparseMatrix::validate() const {
  if (starts.empty() || starts.front() != 0 || starts.back() != entries() ||
      values.size() != columns.size() || !std::ranges::is_sorted(starts)) {
    throw InputError(
        "a sparse matrix needs one value for each column index, and row starts that rise from 0 "
        "to the number of entries");
  }
  for (Index row = 0; row < rows(); ++row) {
    Index previous = -1;
    for (Index entry = starts[row]; entry < starts[row + 1]; ++entry) {
      if (columns[entry] <= previous || columns[entry] >= cols) {
        throw InputError(fmt::format(
            "row {} of a sparse matrix has column {}; a row's columns must ascend from 0 to {}",
            row, columns[entry], cols - 1));
      }
      previous = columns[entry];
    }
  }
}

}  // namespace lacuna
