#pragma once

#include <lacuna/core/matrix.h>
#include <lacuna/core/random.h>

#include <algorithm>
#include <cmath>

namespace lacuna::test {

/// A matrix of numbers from -1 to 1, inside a larger one. With a margin, its rows are neither
/// aligned nor adjacent, and a write out of bounds shows in `storage`.
struct FramedMatrix {
  FramedMatrix(Index height, Index width, std::uint64_t seed, Index frame = 1)
      : storage(height + 2 * frame, width + 2 * frame), rows(height), cols(width), margin(frame) {
    const Random random(seed);
    std::uint32_t counter = 0;
    for (float& value : storage.values()) value = 2 * random.uniform(counter++) - 1;
  }

  MatrixView view() { return storage.view().row_range(margin, rows).col_range(margin, cols); }

  Matrix storage;
  Index rows;
  Index cols;
  Index margin;
};

/// The largest difference between two matrices of one shape, or NaN if there is one.
inline float largest_difference(const Matrix& a, const Matrix& b) {
  float largest = 0;
  for (Index i = 0; i < a.size(); ++i) {
    const float difference = std::abs(a.data()[i] - b.data()[i]);
    if (std::isnan(difference)) return difference;
    largest = std::max(largest, difference);
  }
  return largest;
}

}  // namespace lacuna::test
