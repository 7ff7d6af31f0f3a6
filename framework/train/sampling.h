#pragma once

#include <lacuna/core/random.h>
#include <lacuna/data/dataset.h>

#include <span>
#include <vector>

namespace lacuna {

/// Favours rows with rare tasks. A row's weight is `(most / fewest)^power`, up to `limit`, where
/// `most` counts the labels of the commonest task and `fewest` those of the row's rarest.
struct RareTaskSampling {
  double power = 0.5;
  double limit = 10;

  /// The weight of each of `rows`, all of which have a training label.
  std::vector<double> weights(const Dataset& dataset, std::span<const Index> rows) const;
};

/// Draws as many rows as are given, in their order. Each comes its expected number of times,
/// rounded up or down at random, which is less noisy than independent draws.
std::vector<Index> sample_rows(std::span<const Index> rows, std::span<const double> weights,
                               Random random);

}  // namespace lacuna
