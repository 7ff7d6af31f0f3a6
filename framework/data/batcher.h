#pragma once

#include <lacuna/data/dataset.h>

#include <span>
#include <vector>

namespace lacuna {

/// Copies chosen rows of a Dataset into a batch, reusing its buffers. A batch is a small Dataset.
class Batcher {
 public:
  enum class Weights {
    keep,
    drop,  ///< For scoring, where a label of weight 0 counts like any other.
  };

  explicit Batcher(const Dataset& source, Weights weights = Weights::keep);

  /// Valid until the next call.
  const Dataset& gather(std::span<const Index> rows);

 private:
  const Dataset* source_;
  Weights weights_;
  Dataset batch_;
  std::vector<Matrix> dense_;
};

}  // namespace lacuna
