#pragma once

#include <lacuna/data/dataset.h>

#include <span>
#include <vector>

namespace lacuna {

/// Copies chosen rows of a Dataset into a batch, reusing its buffers. A batch is a small Dataset.
class Batcher {
 public:
  enum class Take {
    everything,
    unweighted_labels,  ///< For scoring, where a label of weight 0 counts like any other.
    features,
  };

  explicit Batcher(const Dataset& source, Take take = Take::everything);

  /// Valid until the next call.
  const Dataset& gather(std::span<const Index> rows);

 private:
  const Dataset* source_;
  Take take_;
  Dataset batch_;
  std::vector<Matrix> dense_;
};

/// A copy of the labels of some rows.
Labels select_rows(const Labels& labels, std::span<const Index> rows);

}  // namespace lacuna
