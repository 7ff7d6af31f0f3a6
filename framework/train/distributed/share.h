#pragma once

#include <lacuna/data/dataset.h>

#include <span>
#include <vector>

namespace lacuna {

/// The rows of a dataset that one rank keeps. They are dealt in turn, like cards, so that a batch
/// is spread over the ranks whether or not it is shuffled.
struct Share {
  Index rank = 0;
  Index ranks = 1;

  bool owns(Index row) const { return row % ranks == rank; }
  /// The number, within the share, of a row that it owns.
  Index local(Index row) const { return row / ranks; }
  /// The numbers within the share of those among `rows` that it owns.
  std::vector<Index> local(std::span<const Index> rows) const;

  /// Frees the rows of the other ranks. A group of features that `is_mapped` is not copied.
  void keep(Dataset& dataset, const std::vector<bool>& is_mapped = {}) const;
};

}  // namespace lacuna
