#pragma once

#include <lacuna/core/options.h>
#include <lacuna/data/loader.h>

namespace lacuna {

/// What the tuned defaults go by: the data's size and kind, and nothing else about it.
struct DataProfile {
  Index training_rows = 1;
  Index dense_inputs = 0;
  Index sparse_inputs = 0;  ///< Of matrices and fingerprints; one-hot columns count as dense.
  bool has_sequence = false;
  bool has_validation = false;
  Index tasks = 1;
  double labels_per_row = 1;
  double real_share = 0;  ///< Of the labels, those that are numbers and not classes.

  static DataProfile of(const LoadedData& data);
};

/// Fills in the keys that the user left out. A section that states its `type` is left as it is.
void apply_tuned_defaults(const DataProfile& data, Options& trunk, Options& optimizer,
                          Options& training);

}  // namespace lacuna
