#pragma once

#include <lacuna/data/internal/config.h>
#include <lacuna/data/internal/notices.h>
#include <lacuna/data/internal/sheet.h>
#include <lacuna/data/sources.h>

#include <deque>
#include <set>

namespace lacuna::data {

/// The open tables of one load, and what it has to report.
class Workspace {
 public:
  /// Without `shared`, files are read for this load alone.
  Workspace(Sources* shared, Executor& executor, Value missing);

  Sources& sources() { return shared_ != nullptr ? *shared_ : own_; }
  Executor& executor() { return *executor_; }
  Notices& notices() { return notices_; }
  const Notices& notices() const { return notices_; }

  /// The sheet lives as long as the workspace.
  Sheet& open(const TableConfig& table);

  /// Throws unless a file has as many rows as the first one that was named here.
  void agree_on_rows(Index rows, const std::string& path);
  Index rows() const { return rows_; }
  const std::string& rows_path() const { return rows_path_; }

  /// Includes a column in `count_markers`.
  void use(const Sheet& sheet, Index col);
  std::vector<DataSummary::Count> count_markers();
  /// Throws if `data.missing.columns` names a column that no open table has.
  void check_marker_columns(const std::string& where) const;

 private:
  struct OpenSheet {
    Sheet sheet;
    std::set<Index> used;
  };

  Sources own_{{.keeps_matrices = false}};
  Sources* shared_;
  Executor* executor_;
  Value missing_;
  Notices notices_;
  std::deque<OpenSheet> sheets_;
  Index rows_ = 0;
  std::string rows_path_;
};

}  // namespace lacuna::data
