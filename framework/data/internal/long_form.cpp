#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/data/internal/join.h>
#include <lacuna/data/internal/long_form.h>
#include <lacuna/data/internal/words.h>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

namespace lacuna::data {

LongForm::LongForm(const HeadConfig& head, Workspace& workspace)
    : form_(head.long_form.value_or(LongFormConfig())),
      sheet_(&workspace.open(form_.table)),
      id_cols_(sheet_->columns(form_.id, form_.where + ".id")),
      task_col_(sheet_->column(form_.task, form_.where + ".task")),
      value_col_(sheet_->column(form_.value, form_.where + ".value")) {
  workspace.use(*sheet_, value_col_);
  select_tasks(head);
}

void LongForm::select_tasks(const HeadConfig& head) {
  std::set<std::string_view> present;
  for (Index line = 0; line < sheet_->rows(); ++line) {
    if (sheet_->is_missing(line, value_col_)) continue;
    const std::string_view name = sheet_->table().cell(line, task_col_);
    if (name.empty()) sheet_->fail(line, task_col_, "this label has no task");
    present.insert(without_zero_fraction(name));
  }
  std::vector<std::string> names(present.begin(), present.end());
  sort_names(names);

  const std::vector<TaskConfig> entries =
      head.tasks.empty() ? std::vector{TaskConfig{.column = "*", .where = form_.where}}
                         : head.tasks;
  const auto is_exact = [&](const TaskConfig& entry) {
    return !entry.name.empty() || !is_glob(entry.column) || present.contains(entry.column);
  };
  std::set<std::string> taken;
  for (const TaskConfig& entry : entries) {
    if (is_exact(entry) && !taken.emplace(without_zero_fraction(entry.column)).second) {
      throw InputError(fmt::format("{}: {} is listed twice", entry.where, quote(entry.column)));
    }
  }
  for (const TaskConfig& entry : entries) {
    const std::size_t before = tasks_.size();
    if (is_exact(entry)) {
      tasks_.push_back(entry);
      continue;
    }
    for (const std::string& name : names) {
      if (matches_glob(entry.column, name) && taken.insert(name).second) {
        tasks_.emplace_back(entry).column = name;
      }
    }
    if (tasks_.size() == before) {
      throw InputError(fmt::format("{}: no labelled task of {} matches {}; {}", entry.where,
                                   sheet_->table().path(), quote(entry.column),
                                   suggest(entry.column, names)));
    }
  }
}

void LongForm::collect(LabelCollector& collector) const {
  std::unordered_map<std::string_view, Index> indices;
  for (const TaskConfig& task : tasks_)
    indices.emplace(without_zero_fraction(task.column), std::ssize(indices));
  for (Index line = 0; line < sheet_->rows(); ++line) {
    const auto task = indices.find(without_zero_fraction(sheet_->table().cell(line, task_col_)));
    if (task != indices.end()) collector.add_text(line, task->second, value_col_);
    collector.end_row();
  }
}

Index LongForm::row_by_number(Index line, Index rows) const {
  const double number = sheet_->table().number(line, id_cols_.front()).value_or(-1);
  if (number < 0 || number >= static_cast<double>(rows) || number != std::floor(number)) {
    sheet_->fail(line, id_cols_.front(),
                 fmt::format("expected a row number from 0 to {}, found {}; to match labels by id, "
                             "give `data.table` and `data.id`",
                             rows - 1, quote(sheet_->table().cell(line, id_cols_.front()))));
  }
  return static_cast<Index>(number);
}

LongForm::Entry LongForm::merge(std::span<Entry> repeats) const {
  const std::string& rule = form_.repeats;
  if (repeats.size() == 1 || rule == "first") return repeats.front();
  if (rule == "last") return repeats.back();
  const auto fail = [&](const Entry& entry, std::string_view advice) {
    sheet_->fail(
        entry.line, value_col_,
        fmt::format("the id {} already has a label for {} at {}; {}",
                    quote(sheet_->key(entry.line, id_cols_)), quote(tasks_[entry.task].column),
                    sheet_->table().where(repeats.front().line), advice));
  };
  if (rule == "error") {
    fail(repeats[1], "say which counts with `long.repeats`: first, last, min, max, mean or median");
  }
  for (const Entry& entry : repeats) {
    if (entry.censor != repeats.front().censor && (rule == "mean" || rule == "median")) {
      fail(entry,
           "they are censored differently and have no average, so choose another `long.repeats`");
    }
  }

  std::ranges::stable_sort(repeats, {}, &Entry::value);
  if (rule == "min") return repeats.front();
  if (rule == "max") return repeats.back();
  if (rule == "median") repeats = repeats.subspan((repeats.size() - 1) / 2, 2 - repeats.size() % 2);
  double value = 0;
  double weight = 0;
  for (const Entry& entry : repeats) {
    value += entry.value;
    weight += entry.weight;
  }
  Entry merged = repeats.front();
  merged.value = static_cast<float>(value / static_cast<double>(repeats.size()));
  merged.weight = static_cast<float>(weight / static_cast<double>(repeats.size()));
  return merged;
}

Labels LongForm::by_row(const Labels& lines, const Sheet* main, const std::vector<std::string>& id,
                        Workspace& workspace) const {
  std::optional<RowIndex> index;
  if (main != nullptr)
    index.emplace(*main, main->columns(id.empty() ? form_.id : id, form_.where + ".id"));
  const std::string unmatched = sheet_->table().path() + " has labels whose ids are in no row";
  std::vector<Entry> entries;
  for (Index line = 0; line < sheet_->rows(); ++line) {
    if (lines.cells.row_size(line) == 0) continue;
    const Index at = lines.cells.starts[line];
    const Index row =
        index ? index->find(sheet_->key(line, id_cols_)) : row_by_number(line, workspace.rows());
    if (row == kNoRow) {
      workspace.notices().count(unmatched, quote(sheet_->key(line, id_cols_)));
    } else {
      entries.push_back({row, lines.cells.columns[at], line, lines.cells.values[at],
                         lines.weights[at], lines.censors[at]});
    }
  }
  if (entries.empty() && lines.count() > 0) {
    throw InputError(
        fmt::format("{}: no id of {} is in the table", form_.where, sheet_->table().path()));
  }
  std::ranges::sort(entries, {}, [](const Entry& e) { return std::tuple(e.row, e.task, e.line); });

  // A label of weight 0 is missing for training, so it must not displace or shift one that is not.
  const auto has_weight = [](const Entry& entry) { return entry.weight > 0; };
  Labels labels{.cells = {.cols = lines.tasks()}};
  auto first = entries.begin();
  for (Index row = 0; row < workspace.rows(); ++row) {
    while (first != entries.end() && first->row == row) {
      const auto last = std::find_if(first, entries.end(), [&](const Entry& entry) {
        return entry.row != row || entry.task != first->task;
      });
      const auto weightless =
          last - first > 1 ? std::stable_partition(first, last, has_weight) : last;
      const Entry merged = merge({first, weightless == first ? last : weightless});
      labels.cells.push(merged.task, merged.value);
      labels.weights.push_back(merged.weight);
      labels.censors.push_back(merged.censor);
      first = last;
    }
    labels.cells.end_row();
  }
  return labels;
}

}  // namespace lacuna::data
