#pragma once

#include <lacuna/data/internal/class_list.h>
#include <lacuna/data/internal/companion.h>
#include <lacuna/data/internal/words.h>
#include <lacuna/data/schema.h>

#include <array>

namespace lacuna::data {

/// Checks a head's cells, in the order of their rows and tasks, and makes Labels of them.
class LabelCollector {
 public:
  /// `head` has all its tasks by name. Conditions, qualifiers and weights lie in `sheet` or in
  /// matrices of `rows` rows.
  LabelCollector(const HeadConfig& head, const Sheet* sheet, Index rows, Workspace& workspace);

  /// A cell of the sheet, which may be missing.
  void add_text(Index row, Index task, Index col);
  /// A cell of the head's matrix, which may be NaN.
  void add_number(Index row, Index task, float value);
  void end_row() { labels_.cells.end_row(); }

  /// The labels, each with a weight and a censor, and the tasks with their classes.
  Labels finish(std::vector<TaskSchema>& tasks);

 private:
  static constexpr Index kInMatrix = -1;
  struct Cell {
    Index row;
    Index task;
    Index col;  // in the sheet, or kInMatrix
  };

  void push(const Cell& cell, float value, Censor censor);
  float class_label(const Cell& cell, std::string_view text);
  float binary_label(const Cell& cell, std::optional<double> value, std::string_view text);
  double bound_in_cell(const Cell& cell, std::string_view digits);
  void check_classes(Index task, Index labels);
  [[noreturn]] void fail(const Cell& cell, std::string_view problem) const;

  const HeadConfig* head_;
  const Sheet* sheet_;
  Notices* notices_;
  Companion condition_;
  Companion qualifiers_;
  Companion weights_;
  std::vector<ClassList> classes_;
  std::vector<std::optional<double>> negatives_;  // how each binary task has spelt no: 0 or -1
  std::vector<TruthInitials> initials_;
  std::map<Index, std::optional<char>> decimal_marks_;
  Labels labels_;
};

}  // namespace lacuna::data
