#pragma once

#include <lacuna/compute/executor.h>
#include <lacuna/graph/gradient.h>

#include <vector>

namespace lacuna {

/// Adds up gradients of one parameter: absent + g = g, and a unit is present if it is present in
/// any term. It stores present units only, so the sum for a sparse layer stays sparse.
class GradientSum {
 public:
  explicit GradientSum(UnitLayout layout) : layout_(layout) {}

  /// Makes the sum absent again, and keeps the storage.
  void clear();

  /// Adds `factor` times a gradient, whose values are read now and need not last.
  void add(const Gradient& term, Executor& executor, float factor = 1);

  /// Valid until the sum changes or moves.
  Gradient gradient() const;

 private:
  void add_dense(ConstMatrixView term, float factor, Executor& executor);
  void add_rows(const GradientRows& term, float factor, Executor& executor);
  void make_room_for(std::span<const Id> units, Executor& executor);

  UnitLayout layout_;
  Absence absence_;
  bool is_dense_ = false;
  Matrix dense_;
  StoredRows rows_;
  StoredRows spare_;
};

}  // namespace lacuna
