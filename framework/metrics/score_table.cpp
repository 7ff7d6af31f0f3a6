#include <lacuna/core/text.h>
#include <lacuna/metrics/scores.h>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace lacuna {
namespace {

using TableRow = std::vector<std::string>;

constexpr Index kExtremeTasks = 3;
constexpr Index kWidestName = 32;

bool starts_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }

Index characters_in(std::string_view text) {
  return std::count_if(text.begin(), text.end(), starts_character);
}

/// Long names lose their middle, because those of one family tend to differ at the end.
std::string shortened(const std::string& name) {
  const Index length = characters_in(name);
  if (length <= kWidestName) return name;
  constexpr Index kKept = (kWidestName - 2) / 2;
  std::string result;
  Index position = -1;
  for (const char byte : name) {
    if (starts_character(byte) && ++position == kKept) result += "..";
    if (position < kKept || position >= length - kKept) result += byte;
  }
  return result;
}

std::string score_cell(const Value* score) {
  if (score == nullptr || score->is_null()) return "-";
  const double number = score->number();
  const double size = std::abs(number);
  if (size >= 1e6 || (size > 0 && size < 1e-3)) return fmt::format("{:.2e}", number);
  return fmt::format("{:.{}f}", number, size >= 100 ? 1 : 3);
}

/// The first column is flush left, and the others flush right.
std::string align_columns(const std::vector<TableRow>& rows) {
  std::vector<Index> widths(rows.front().size());
  for (const TableRow& row : rows) {
    for (Index c = 0; c < std::ssize(row); ++c) {
      widths[c] = std::max(widths[c], characters_in(row[c]));
    }
  }
  std::string text;
  for (const TableRow& row : rows) {
    for (Index c = 0; c < std::ssize(row); ++c) {
      const std::string padding(widths[c] - characters_in(row[c]), ' ');
      text += "  " + (c == 0 ? row[c] + padding : padding + row[c]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string_view column_title(std::string_view metric) {
  if (metric == "average_precision") return "avg_prec";
  if (metric == "calibration_error") return "cal_error";
  return metric;
}

struct TaskEntry {
  std::string_view name;
  const Value* scores;
};

class HeadTable {
 public:
  HeadTable(const Value& head, std::span<const TaskEntry> tasks, Index min_labels)
      : head_(head), metrics_(head.at("covered").keys()), tasks_(tasks), min_labels_(min_labels) {}

  std::string format(Index most_rows) {
    add_row("task", "labels", [](const std::string& m) { return std::string(column_title(m)); });
    if (std::ssize(tasks_) <= most_rows) {
      for (const TaskEntry& task : tasks_) add_task(task, "");
      if (tasks_.size() > 1) add_means();
    } else {
      add_means();
      add_quantile("upper quartile", 0.75);
      add_quantile("median", 0.5);
      add_quantile("lower quartile", 0.25);
      if (!metrics_.empty()) add_extremes(metrics_.front());
    }
    return align_columns(rows_) + notes();
  }

 private:
  template <class CellOf>
  void add_row(std::string title, std::string labels, CellOf cell_of) {
    TableRow& row = rows_.emplace_back(TableRow{std::move(title), std::move(labels)});
    for (const std::string& metric : metrics_) row.push_back(cell_of(metric));
  }

  void add_task(const TaskEntry& task, const std::string& indent) {
    std::string title = indent + shortened(printable(task.name));
    if (const Value* scale = task.scores->find("scale")) title += " (" + scale->text() + ")";
    add_row(title, with_commas(task.scores->at("labels").integer()),
            [&](const std::string& metric) { return score_cell(task.scores->find(metric)); });
  }

  void add_means() {
    add_row("mean", "", [&](const std::string& metric) { return score_cell(head_.find(metric)); });
    const std::span<const Value> covered = head_.at("covered").items();
    const auto covers_all = [&](const Value& n) { return n.integer() == std::ssize(tasks_); };
    if (std::ranges::all_of(covered, covers_all)) return;
    add_row("tasks in the mean", "", [&](const std::string& metric) {
      return with_commas(head_.at("covered").at(metric).integer());
    });
  }

  void add_quantile(std::string title, double level) {
    add_row(std::move(title), "", [&](const std::string& metric) {
      const auto sorted = ascending(metric);
      if (sorted.empty()) return score_cell(nullptr);
      const double position = level * static_cast<double>(sorted.size() - 1);
      const Value quantile = std::lerp(sorted[static_cast<Index>(position)].first,
                                       sorted[static_cast<Index>(std::ceil(position))].first,
                                       position - std::floor(position));
      return score_cell(&quantile);
    });
  }

  void add_extremes(const std::string& metric) {
    auto sorted = ascending(metric);
    const Index shown = std::min(kExtremeTasks, std::ssize(sorted) / 2);
    if (shown == 0) return;
    const std::optional<bool> higher = higher_is_better(metric);
    if (higher.value_or(true)) std::ranges::reverse(sorted);
    const auto add_group = [&](std::string_view title, Index first) {
      rows_.push_back({fmt::format("{} by {}", title, column_title(metric))});
      for (Index i = first; i < first + shown; ++i) add_task(tasks_[sorted[i].second], "  ");
    };
    add_group(higher.has_value() ? "best" : "highest", 0);
    add_group(higher.has_value() ? "worst" : "lowest", std::ssize(sorted) - shown);
  }

  bool counts(const Value& task) const {
    if (const Value* support = task.find("support")) return support->integer() >= min_labels_;
    const Value* censored = task.find("censored");
    return task.at("labels").integer() - (censored != nullptr ? censored->integer() : 0) >=
           min_labels_;
  }

  /// The scores that make up a mean, each with its task's position.
  std::vector<std::pair<double, Index>> ascending(const std::string& metric) const {
    std::vector<std::pair<double, Index>> sorted;
    for (Index t = 0; t < std::ssize(tasks_); ++t) {
      const Value* score = tasks_[t].scores->find(metric);
      if (score != nullptr && !score->is_null() && counts(*tasks_[t].scores)) {
        sorted.emplace_back(score->number(), t);
      }
    }
    std::ranges::sort(sorted);
    return sorted;
  }

  /// Why tasks have no score or are in no mean, and what else a reader of the numbers must know.
  std::string notes() const {
    std::map<std::string, Index> tasks_by_note;
    for (const TaskEntry& task : tasks_) {
      if (const Value* reasons = task.scores->find("reasons")) {
        ++tasks_by_note["scores missing, " + reasons->items().front().text()];
      } else if (!counts(*task.scores)) {
        ++tasks_by_note[fmt::format(
            "in no mean, fewer than {}{}", count_of(min_labels_, "label"),
            task.scores->find("positives") != nullptr ? " of a class" : "")];
      }
      if (task.scores->find("censored") != nullptr) ++tasks_by_note["censored labels not scored"];
      if (const Value* scale = task.scores->find("scale")) {
        ++tasks_by_note["scored on the " + scale->text() + " scale"];
      }
    }
    std::string text;
    for (const auto& [note, tasks] : tasks_by_note) {
      text += fmt::format("  {}: {}\n", count_of(tasks, "task"), note);
    }
    return text;
  }

  const Value& head_;
  std::span<const std::string> metrics_;
  std::span<const TaskEntry> tasks_;
  Index min_labels_;
  std::vector<TableRow> rows_;
};

}  // namespace

std::string format_scores(const Value& scores, Index most_rows) {
  const Value& tasks = scores.at("tasks");
  std::map<std::string_view, std::vector<TaskEntry>> tasks_by_head;
  for (Index t = 0; t < tasks.size(); ++t) {
    const Value& task = tasks.items()[t];
    tasks_by_head[task.at("head").text()].push_back({tasks.keys()[t], &task});
  }

  const Value& heads = scores.at("heads");
  std::string text;
  for (Index h = 0; h < heads.size(); ++h) {
    const std::string& name = heads.keys()[h];
    const Value& head = heads.items()[h];
    text += fmt::format("{}{}: {}, {}\n", h == 0 ? "" : "\n", printable(name),
                        count_of(head.at("tasks").integer(), "task"),
                        count_of(head.at("labels").integer(), "label"));
    text +=
        HeadTable(head, tasks_by_head[name], scores.at("min_labels").integer()).format(most_rows);
  }
  return text;
}

}  // namespace lacuna
