#pragma once

#include <lacuna/compute/executor.h>

#include <vector>

namespace lacuna {

/// The work on many tensors, cut by shape into pieces that share one parallel region.
class Pieces {
 public:
  struct Piece {
    Index tensor;
    Index begin;
    Index end;
  };

  void clear();
  /// Adds a tensor's `items`, each of `width` values.
  void add(Index tensor, Index items, Index width);

  const std::vector<Piece>& all() const { return pieces_; }
  /// Calls `body(index, worker)` for each piece; on one thread if there is little to do.
  void run(Executor& executor, FunctionRef<void(Index, Worker&)> body) const;

 private:
  std::vector<Piece> pieces_;
  Index cost_ = 0;
};

}  // namespace lacuna
