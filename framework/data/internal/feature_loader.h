#pragma once

#include <lacuna/data/internal/column_features.h>
#include <lacuna/data/internal/matrix_features.h>
#include <lacuna/data/internal/workspace.h>

namespace lacuna::data {

/// One feature group on its way from the files into a Dataset.
class FeatureLoader {
 public:
  /// Opens the group's files. With `saved`, that schema is used and nothing is fitted.
  FeatureLoader(GroupConfig config, const FeatureSchema* saved, const Sheet* main,
                Workspace& workspace);

  /// Takes the rows that this group cannot encode out of `rows`, and returns their number.
  Index drop_unreadable(std::vector<Index>& rows);
  /// Call it once, with rows that `drop_unreadable` left. What is not yet fitted is fitted on
  /// `training`, which are positions in `rows`.
  Features encode(std::span<const Index> rows, std::span<const Index> training);

  const FeatureSchema& schema() const { return schema_; }
  /// Whether `encode` gives all the rows of the file.
  bool is_mapped() const { return matrix_.is_mapped; }

 private:
  std::vector<Index> own_rows(std::span<const Index> rows, Notices& notices) const;

  GroupConfig config_;
  FeatureSchema schema_;
  bool is_fitted_;
  Workspace* workspace_;
  const Sheet* main_;
  const Sheet* sheet_;
  std::optional<JoinedTable> joined_;
  MatrixRows matrix_;
  SparseMatrix molecules_;
  std::vector<Index> molecule_rows_;
};

}  // namespace lacuna::data
