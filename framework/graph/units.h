#pragma once

#include <lacuna/core/matrix.h>

namespace lacuna {

/// The parts of a matrix that are present or absent as one, and that each count their own steps.
enum class Units { tensor, rows, columns, cells };

/// A matrix's shape, cut into units.
struct UnitLayout {
  Index rows = 0;
  Index cols = 0;
  Units units = Units::tensor;

  Index size() const { return rows * cols; }

  /// The number of values in one unit.
  Index width() const {
    if (units == Units::tensor) return size();
    if (units == Units::cells) return 1;
    return units == Units::rows ? cols : rows;
  }
  Index count() const { return size() == 0 ? 0 : size() / width(); }

  /// The unit that holds a cell, and the cell's place in that unit.
  Index unit_of(Index row, Index col) const {
    return units == Units::columns ? col : (row * cols + col) / width();
  }
  Index offset_of(Index row, Index col) const {
    return units == Units::columns ? row : (row * cols + col) % width();
  }

  /// Whether a unit's values lie side by side in a row-major matrix.
  bool contiguous() const { return units != Units::columns || rows == 1; }

  /// A unit's values within a contiguous matrix of this shape, as a matrix of one column.
  template <class T>
  BasicMatrixView<T> unit(T* matrix, Index index) const {
    if (contiguous()) return {matrix + index * width(), width(), 1, 1};
    return {matrix + index, rows, 1, cols};
  }

  bool operator==(const UnitLayout&) const = default;
};

}  // namespace lacuna
