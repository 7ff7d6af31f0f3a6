#pragma once

#include <lacuna/data/internal/label_collector.h>

namespace lacuna::data {

/// A table of labels with a line each: the row's id, the task and the value.
class LongForm {
 public:
  /// Opens the table, and finds the tasks that the head's `columns` select: by default, all.
  LongForm(const HeadConfig& head, Workspace& workspace);

  const Sheet& sheet() const { return *sheet_; }
  const std::vector<TaskConfig>& tasks() const { return tasks_; }

  /// Gives the collector a row for each line.
  void collect(LabelCollector& collector) const;
  /// Moves those labels to the rows of `main` that have their `id`, or without a table to the
  /// rows of that number, and applies the rule for repeats.
  Labels by_row(const Labels& lines, const Sheet* main, const std::vector<std::string>& id,
                Workspace& workspace) const;

 private:
  struct Entry {
    Index row;
    Id task;
    Index line;
    float value;
    float weight;
    Censor censor;
  };

  void select_tasks(const HeadConfig& head);
  Index row_by_number(Index line, Index rows) const;
  Entry merge(std::span<Entry> repeats) const;

  LongFormConfig form_;
  const Sheet* sheet_;
  std::vector<Index> id_cols_;
  Index task_col_;
  Index value_col_;
  std::vector<TaskConfig> tasks_;
};

}  // namespace lacuna::data
