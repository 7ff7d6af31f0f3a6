#pragma once

#include <lacuna/core/value.h>

#include <string>
#include <vector>

namespace lacuna {

/// What loading found, and what it decided.
struct DataSummary {
  struct Count {
    std::string what;
    Index count = 0;
  };
  struct Group {
    std::string name;
    std::string type;
    Index width = 0;
    std::vector<std::string> columns;  ///< Empty for a matrix.
    bool is_mapped = false;
    /// For each column, its gaps in the `unlabelled_rows_with_features`. Empty for a second table.
    std::vector<Index> unlabelled_gaps;
  };
  struct Head {
    std::string name;
    Index tasks = 0;
    Index labels = 0;
    Index censored = 0;
    Index weightless = 0;  ///< Labels of weight 0, which are scored but not trained on.
    std::vector<std::string> tasks_without_labels;
  };
  struct LeftOut {
    std::string column;
    std::string reason;
  };

  Index rows_read = 0;
  std::vector<Count> dropped;  ///< Rows in no part of the split, by reason.
  Index unlabelled_rows_with_features = 0;
  Index train_rows = 0;
  Index valid_rows = 0;
  Index test_rows = 0;
  std::vector<Group> features;
  std::vector<Head> heads;
  std::vector<Count> markers;     ///< The cells that each missing marker took; "" is a blank.
  std::vector<LeftOut> left_out;  ///< Columns that did not become inferred features.
  std::vector<std::string> warnings;

  /// A few lines of plain text, each ending in a newline. The warnings are not among them.
  std::string describe() const;
  Value to_value() const;
};

}  // namespace lacuna
