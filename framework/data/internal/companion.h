#pragma once

#include <lacuna/data/dataset.h>
#include <lacuna/data/internal/workspace.h>

#include <optional>

namespace lacuna::data {

/// Which of a task's own columns takes the place of its head's reference.
using OwnColumn = std::string TaskConfig::*;

/// The column that a reference means for a task, with `{task}` filled in. Empty if there is none.
std::string companion_column(const Reference& reference, const TaskConfig& task, OwnColumn own,
                             const Sheet& sheet);

/// What lies beside each label, in columns or in a matrix: its condition, qualifier or weight.
class Companion {
 public:
  /// `rows` are those of the labels, and of `sheet` if there is one. `own` may be null.
  Companion(const Reference& reference, std::span<const TaskConfig> tasks, OwnColumn own,
            const Sheet* sheet, Index rows, Workspace& workspace);

  /// Where nothing is referred to, these give true, exact and 1.
  bool is_true(Index row, Index task) const;
  Censor censor(Index row, Index task) const;
  double weight(Index row, Index task) const;

 private:
  static constexpr Index kNoColumn = -1;

  float matrix_cell(Index row, Index task) const;
  [[noreturn]] void reject_matrix_cell(Index row, Index task, std::string_view expected) const;

  const Sheet* sheet_;
  std::vector<Index> cols_;
  std::string path_;
  std::optional<MatrixData> matrix_;
};

}  // namespace lacuna::data
