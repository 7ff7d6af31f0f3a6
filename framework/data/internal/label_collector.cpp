#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/data/internal/label_collector.h>
#include <lacuna/data/internal/words.h>
#include <lacuna/io/number.h>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace lacuna::data {
namespace {

constexpr Index kManyClasses = 20;
constexpr std::string_view kMarkerAdvice = "if that means missing, add it to `data.missing.add`";

// The decimal mark that a column's numbers and bounds show beyond doubt.
std::optional<char> decimal_mark_of(const Table& table, Index col) {
  for (Index row = 0; row < table.rows(); ++row) {
    std::string_view text = table.cell(row, col);
    const bool is_bound = take_qualifier(text).has_value();
    for (const char mark : {'.', ','}) {
      const auto number = parse_number(text, mark);
      if (!number || text.find(mark) == std::string_view::npos) continue;
      if (is_bound ? !parse_grouped_number(text, mark == '.' ? ',' : '.')
                   : table.number_if_clear(row, col) == number) {
        return mark;
      }
    }
  }
  return std::nullopt;
}

}  // namespace

LabelCollector::LabelCollector(const HeadConfig& head, const Sheet* sheet, Index rows,
                               Workspace& workspace)
    : head_(&head),
      sheet_(sheet),
      notices_(&workspace.notices()),
      condition_(head.observed_if, head.tasks, &TaskConfig::observed_if, sheet, rows, workspace),
      qualifiers_(head.censor, head.tasks, &TaskConfig::censor, sheet, rows, workspace),
      weights_(head.cell_weights, head.tasks, &TaskConfig::cell_weights, sheet, rows, workspace),
      negatives_(head.tasks.size()),
      initials_(head.tasks.size()) {
  labels_.cells.cols = std::ssize(head.tasks);
  for (const TaskConfig& task : head.tasks) {
    classes_.emplace_back(task.classes.empty() ? head.classes : task.classes);
  }
}

void LabelCollector::fail(const Cell& cell, std::string_view problem) const {
  if (cell.col != kInMatrix) sheet_->fail(cell.row, cell.col, problem);
  throw InputError(
      fmt::format("{}: row {}, column {}: {}", head_->matrix, cell.row, cell.task, problem));
}

void LabelCollector::add_text(Index row, Index task, Index col) {
  if (sheet_->is_missing(row, col) || !condition_.is_true(row, task)) return;
  const Cell cell{row, task, col};
  std::string_view text = sheet_->table().cell(row, col);
  if (has_classes(head_->kind) || classes_[task].is_stated()) {
    push(cell, class_label(cell, text), Censor::exact);
  } else if (head_->kind == LabelKind::binary) {
    if (initials_[task].clash(text)) {
      fail(cell, quote(text) +
                     " is a third letter among these binary labels; use a multiclass head, or add "
                     "it to `data.missing.add`");
    }
    const auto truth = parse_truth(text);
    push(cell,
         truth ? static_cast<float>(*truth)
               : binary_label(cell, sheet_->table().number(row, col), text),
         Censor::exact);
  } else if (const auto censor = take_qualifier(text)) {
    if (*censor != Censor::exact && !head_->accepts_censoring) {
      fail(cell, quote(sheet_->table().cell(row, col)) +
                     " is a censored label, which this head and loss cannot use");
    }
    push(cell, static_cast<float>(bound_in_cell(cell, text)), *censor);
  } else {
    push(cell, static_cast<float>(sheet_->number(row, col)), Censor::exact);
  }
}

void LabelCollector::add_number(Index row, Index task, float value) {
  if (std::isnan(value) || !condition_.is_true(row, task)) return;
  const Cell cell{row, task, kInMatrix};
  if (std::isinf(value))
    fail(cell, fmt::format("expected a finite number or NaN, found {}", value));
  if (has_classes(head_->kind) || classes_[task].is_stated()) {
    value = class_label(cell, fmt::format("{}", value + 0.0F));
  } else if (head_->kind == LabelKind::binary) {
    value = binary_label(cell, value, {});
  }
  push(cell, value, Censor::exact);
}

void LabelCollector::push(const Cell& cell, float value, Censor censor) {
  if (head_->kind == LabelKind::count && value < 0) {
    fail(cell, fmt::format("expected a count of at least 0, found {}", value));
  }
  const Censor beside = qualifiers_.censor(cell.row, cell.task);
  if (censor != Censor::exact && beside != Censor::exact && beside != censor) {
    fail(cell, "the label and its qualifier point in opposite directions");
  }
  labels_.cells.push(cell.task, value);
  labels_.censors.push_back(censor == Censor::exact ? beside : censor);
  labels_.weights.push_back(static_cast<float>(head_->weight * head_->tasks[cell.task].weight *
                                               weights_.weight(cell.row, cell.task)));
}

float LabelCollector::class_label(const Cell& cell, std::string_view text) {
  ClassList& classes = classes_[cell.task];
  const auto number = classes.add(text);
  if (!number) {
    fail(cell, fmt::format("{} is not one of the task's classes; {}", quote(text),
                           suggest(text, classes.names())));
  }
  return static_cast<float>(*number);
}

float LabelCollector::binary_label(const Cell& cell, std::optional<double> value,
                                   std::string_view text) {
  const bool in_matrix = cell.col == kInMatrix;
  if (value == 1) return 1;
  if (!value || (*value != 0 && *value != -1)) {
    const char* expected = "expected a binary label (0/1, -1/+1, true/false or yes/no)";
    if (in_matrix) fail(cell, fmt::format("{} or NaN, found {}", expected, value.value_or(0)));
    fail(cell, fmt::format("{}, found {}; {}; for other words, give `classes: [NO, YES]`", expected,
                           quote(text), kMarkerAdvice));
  }
  auto& negative = negatives_[in_matrix ? 0 : cell.task];
  if (negative && negative != value) {
    fail(cell,
         fmt::format("these binary labels have both -1 and 0; if one means missing, {}",
                     in_matrix ? "make it NaN or leave it unstored" : "add it to `data.missing`"));
  }
  negative = value;
  return 0;
}

double LabelCollector::bound_in_cell(const Cell& cell, std::string_view digits) {
  const auto [known, is_new] = decimal_marks_.try_emplace(cell.col, sheet_->stated_decimal());
  if (is_new && !known->second) known->second = decimal_mark_of(sheet_->table(), cell.col);
  const char mark = known->second.value_or('.');
  auto bound = parse_number(digits, mark);
  if (!bound && known->second) bound = parse_grouped_number(digits, mark);
  if (!bound || !(std::abs(*bound) <= std::numeric_limits<float>::max())) {
    sheet_->reject(
        cell.row, cell.col, "a number, or a bound such as <0.5",
        parse_number(digits, ',') ? "if it has a decimal comma, state the table's `decimal`" : "");
  }
  return *bound;
}

void LabelCollector::check_classes(Index task, Index labels) {
  const ClassList& classes = classes_[task];
  const std::vector<std::string>& names = classes.names();
  const std::string name = quote(head_->tasks[task].name);
  if (head_->kind == LabelKind::ordered_classes && !classes.is_ordered()) {
    throw InputError(
        fmt::format("{}: the classes of {} ({}) are not numbers; list them in order as `classes`",
                    head_->where, name, list_in_words(names)));
  }
  if (classes.is_stated()) return;
  if (std::ssize(names) > kManyClasses && 2 * std::ssize(names) > labels) {
    notices_->add(
        fmt::format("the task {} has {} classes in {}; is it a measurement or an identifier?", name,
                    with_commas(std::ssize(names)), count_of(labels, "label")));
  }
  if (const auto pair = find_look_alikes(names)) {
    notices_->add(fmt::format("the task {} has both {} and {}, which count as different classes",
                              name, quote(pair->first), quote(pair->second)));
  }
}

Labels LabelCollector::finish(std::vector<TaskSchema>& tasks) {
  // A binary task keeps its two words, if it has any, as they decide what a probability means.
  for (std::size_t t = 0; t < classes_.size(); ++t)
    tasks.push_back({head_->tasks[t].name, classes_[t].names()});
  if (!has_classes(head_->kind)) return std::move(labels_);

  std::vector<std::vector<Index>> indices;
  indices.reserve(classes_.size());
  for (ClassList& classes : classes_) indices.push_back(classes.settle());
  std::vector<Index> counts(tasks.size());
  SparseMatrix& cells = labels_.cells;
  for (Index entry = 0; entry < cells.entries(); ++entry) {
    const Id task = cells.columns[entry];
    cells.values[entry] =
        static_cast<float>(indices[task][static_cast<Index>(cells.values[entry])]);
    ++counts[task];
  }

  // A task without labels still needs outputs, and takes a neighbour's.
  const auto known =
      std::ranges::find_if(classes_, [](const auto& list) { return !list.names().empty(); });
  if (known == classes_.end()) {
    throw InputError(head_->where +
                     ": the head has no label to learn its classes from; list them as `classes`");
  }
  for (Index task = 0; task < std::ssize(tasks); ++task) {
    check_classes(task, counts[task]);
    tasks[task].classes = classes_[task].names().empty() ? known->names() : classes_[task].names();
  }
  return std::move(labels_);
}

}  // namespace lacuna::data
