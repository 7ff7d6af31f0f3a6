#pragma once

#include <lacuna/data/internal/sheet.h>

#include <string>
#include <unordered_map>
#include <vector>

namespace lacuna::data {

/// Finds the rows of a sheet by their id.
class RowIndex {
 public:
  RowIndex(const Sheet& sheet, std::vector<Index> id_cols);

  /// The row with this Sheet::key, or kNoRow. Throws if there are two.
  Index find(const std::string& key) const;

 private:
  struct Match {
    Index row = kNoRow;
    Index repeat = kNoRow;
  };
  const Sheet* sheet_;
  std::vector<Index> id_cols_;
  std::unordered_map<std::string, Match> matches_;
};

}  // namespace lacuna::data
