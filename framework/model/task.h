#pragma once

#include <lacuna/data/dataset.h>

#include <span>
#include <string>
#include <vector>

namespace lacuna {

/// One target of a model.
struct Task {
  std::string name;
  std::vector<std::string> classes;
  /// Its stretch of the head's outputs.
  Index first_output = 0;
  Index outputs = 1;
  Index training_labels = 0;
  /// What `Head::fit` and `Loss::fit` learned from the training labels. The model file keeps both.
  std::vector<double> head_state;
  std::vector<double> loss_state;
};

/// Whether a censored label permits a prediction that exceeds it by `excess`.
inline bool allows(Censor censor, float excess) { return static_cast<float>(censor) * excess > 0; }

/// Some observed labels of one task.
struct TaskLabels {
  std::span<const float> values;
  std::span<const Censor> censors;  ///< One for each value.

  Index size() const { return std::ssize(values); }
};

}  // namespace lacuna
