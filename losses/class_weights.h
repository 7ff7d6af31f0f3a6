#pragma once

#include <lacuna/core/options.h>
#include <lacuna/model/task.h>

#include <string>
#include <vector>

namespace lacuna {

/// The option `class_weights`: a list in the order of the classes, a map in which a class that is
/// not named has 1, or `auto`, which gives every class the same total weight.
class ClassWeights {
 public:
  explicit ClassWeights(Options& options);

  /// A weight for each output. Throws InputError if the option does not fit the task's classes.
  std::vector<double> fit(const Task& task, const TaskLabels& labels) const;

 private:
  std::string place_;
  bool balanced_ = false;
  std::vector<std::string> names_;
  std::vector<double> weights_;
};

}  // namespace lacuna
