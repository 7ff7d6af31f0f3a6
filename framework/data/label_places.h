#pragma once

#include <lacuna/core/index.h>

#include <memory>
#include <string>
#include <vector>

namespace lacuna {

/// Where each row of a Dataset lies in the user's files.
struct RowPlaces {
  struct File {
    std::string name;
    Index first_row = 0;  ///< The first row of the Dataset that came from it.
  };
  std::vector<File> files;
  /// For each row, its line in a text file or else its row in a matrix.
  std::vector<Index> positions;
  bool are_lines = false;

  /// "survey.csv:12" or "y.npz: row 11".
  std::string describe(Index row) const;
};

/// Names the place of a label, for a message about it.
struct LabelPlaces {
  struct Head {
    std::shared_ptr<const RowPlaces> rows;
    std::vector<std::string> columns;  ///< Empty for a matrix, whose columns have numbers.
  };
  std::vector<Head> heads;

  /// "survey.csv:12: column 'Age'" or "y.npz: row 11: column 3", for a row of the Dataset.
  std::string describe(Index head, Index row, Index task) const;
};

}  // namespace lacuna
