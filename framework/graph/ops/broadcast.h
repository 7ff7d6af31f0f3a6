#pragma once

#include <lacuna/graph/graph.h>

#include <string_view>

namespace lacuna {

/// How a small shape is repeated to fill a larger one: a row downwards, a column across, or both.
class Broadcast {
 public:
  Broadcast(Shape small, Shape large)
      : down_(!small.has_rows_of(large)), across_(small.cols != large.cols) {}

  /// The shape that both nodes fill. Throws InputError if there is none.
  static Shape common_shape(std::string_view op, Node a, Node b);

  bool repeats() const { return down_ || across_; }

  /// Marks the cells of the small node that the present cells of the large one repeat.
  void route(const Presence& large, Presence& small) const;
  Grain grain(Grain large) const { return {large.by_row && !down_, large.by_col && !across_}; }

  /// The small matrix, repeated. The view is valid until the next call.
  ConstMatrixView expand(ConstMatrixView small, Index rows, Index cols);

  /// The reverse: sums the repeats of each cell into `small`.
  void fold(Executor& executor, ConstMatrixView large, GradientTarget small);

 private:
  bool down_;
  bool across_;
  Matrix expanded_;
  Matrix row_sums_;
};

}  // namespace lacuna
