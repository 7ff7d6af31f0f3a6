#pragma once

#include <lacuna/data/dataset.h>
#include <lacuna/data/internal/config.h>
#include <lacuna/data/internal/join.h>
#include <lacuna/data/internal/notices.h>
#include <lacuna/data/schema.h>

#include <optional>

// Feature groups that are made of a table's columns. Each type has a `fit`, which sees the training
// rows and fills a schema, and an `encode`, which needs that schema alone. docs/data.md describes
// the encodings.
namespace lacuna::data {

/// In one step, because parsing is most of the work. `training` are positions in the frame.
Matrix fit_and_encode_numeric(const GroupConfig& config, const Frame& frame,
                              std::span<const Index> training, Executor& executor, Notices& notices,
                              FeatureSchema& group);
Matrix encode_numeric(const FeatureSchema& group, const Frame& frame, Executor& executor,
                      Notices& notices);

void fit_categorical(const GroupConfig& config, const Frame& training, Executor& executor,
                     Notices& notices, FeatureSchema& group);
SparseMatrix encode_categorical(const FeatureSchema& group, const Frame& frame, Executor& executor,
                                Notices& notices);

void fit_smiles(const GroupConfig& config, FeatureSchema& group);
/// An unreadable molecule gives an empty row, and no other does.
SparseMatrix encode_smiles(const FeatureSchema& group, const Frame& frame, Executor& executor,
                           Sources* cache, Notices& notices);

Features encode_columns(const FeatureSchema& group, const Frame& frame, Executor& executor,
                        Notices& notices);

/// The columns that a fitted group reads.
std::vector<std::string> column_names(const FeatureSchema& group);

/// Throws unless the encoding gives the width that the schema states.
void require_width(const FeatureSchema& group, Index encoded_width);

/// The second table of a feature group.
class JoinedTable {
 public:
  JoinedTable(const Sheet& sheet, std::vector<std::string> id, const std::string& where);

  const Sheet& sheet() const { return *sheet_; }
  /// This table's row for each row of the main one, or kNoRow.
  std::vector<Index> rows_for(const Frame& main, Notices& notices) const;

 private:
  const Sheet* sheet_;
  std::vector<std::string> id_;
  std::string where_;
  RowIndex index_;
};

}  // namespace lacuna::data
