#pragma once

#include <lacuna/core/options.h>
#include <lacuna/data/loader.h>

namespace lacuna {

/// What the tuned defaults go by: the size and kind of the training data, and nothing else.
struct DataProfile {
  Index training_rows = 1;
  Index inputs = 1;
  /// Whether most inputs are like a fingerprint's or a bag of words': many, and nearly all zero.
  bool has_rare_inputs = false;
  bool has_sequence = false;
  bool has_validation = false;
  double labels_per_row = 1;
  double real_share = 0;  ///< Of the labels, those that are numbers and not classes.

  static DataProfile of(const LoadedData& data);
};

/// Fills in the keys that the user left out. A section that states its `type` is left as it is.
void apply_tuned_defaults(const DataProfile& data, Options& trunk, Options& optimizer,
                          Options& training);

}  // namespace lacuna
