#pragma once

#include <lacuna/data/loader.h>

#include <array>
#include <string>
#include <vector>

namespace lacuna {

/// What can be said of a dataset's prospects before any training.
struct DataAudit {
  /// A task's labels in one part of the split.
  struct Part {
    Index labels = 0;
    std::vector<Index> classes;  ///< The labels of each class, if the task has classes.
  };
  struct Task {
    std::string head;
    std::string name;
    std::vector<std::string> classes;
    std::array<Part, 3> parts;  ///< Train (without labels of weight 0), valid and test.
    double absence = 0;         ///< The chance that a shuffled batch has no label for it.
    std::string untrainable;    ///< Why it cannot be trained, or empty if it can.
    std::string unscorable;     ///< Why it cannot be scored, or empty if it can.
  };
  /// A feature whose gaps tell where a task has labels, so it may be a product of the label.
  struct Mirror {
    std::string column;
    std::string task;
    double correlation = 0;  ///< Between having a value and having a label.
  };

  Index batch_size = 0;
  std::vector<Task> tasks;
  std::vector<Mirror> mirrors;
  double data_bytes = 0;    ///< Features and labels held in memory.
  double mapped_bytes = 0;  ///< Features left in memory-mapped files.

  /// Plain text. Of many tasks it lists those with the fewest labels; `to_value` has them all.
  std::string describe() const;
  Value to_value() const;
};

DataAudit audit_data(const LoadedData& data, Index batch_size);

}  // namespace lacuna
