#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/data/internal/companion.h>
#include <lacuna/data/internal/matrix_features.h>
#include <lacuna/data/internal/words.h>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lacuna::data {
namespace {

std::optional<Censor> censor_of_sign(std::optional<double> sign) {
  if (sign == -1) return Censor::below;
  if (sign == 0) return Censor::exact;
  if (sign == 1) return Censor::above;
  return std::nullopt;
}

}  // namespace

std::string companion_column(const Reference& reference, const TaskConfig& task, OwnColumn own,
                             const Sheet& sheet) {
  constexpr std::string_view kSlot = "{task}";
  const std::string& pattern =
      own != nullptr && !(task.*own).empty() ? task.*own : reference.column;
  const std::size_t slot = pattern.find(kSlot);
  if (slot == std::string::npos) return pattern;
  const auto filled = [&](const std::string& name) {
    return std::string(pattern).replace(slot, kSlot.size(), name);
  };
  const bool by_name =
      !task.name.empty() && !sheet.find(filled(task.column)) && sheet.find(filled(task.name));
  return filled(by_name ? task.name : task.column);
}

Companion::Companion(const Reference& reference, std::span<const TaskConfig> tasks, OwnColumn own,
                     const Sheet* sheet, Index rows, Workspace& workspace)
    : sheet_(sheet), cols_(tasks.size(), kNoColumn), path_(reference.file) {
  if (!path_.empty()) {
    matrix_ = workspace.sources().matrix(path_, {.repeats = Repeats::refuse});
    if (matrix_->rows() != rows || (matrix_->cols() != 1 && matrix_->cols() != std::ssize(tasks))) {
      throw InputError(fmt::format("{}: {} is {}, but it must be [{}, {}]", reference.where, path_,
                                   describe_shape(matrix_->shape), rows, tasks.size()));
    }
  }
  if (sheet == nullptr) {
    if (reference.column.empty()) return;
    throw InputError(
        fmt::format("{}: {} is not a matrix file, and there is no table to have such a column",
                    reference.where, quote(reference.column)));
  }
  for (std::size_t task = 0; task < tasks.size(); ++task) {
    if (tasks[task].is_absent) continue;
    const std::string name = companion_column(reference, tasks[task], own, *sheet);
    if (!name.empty()) cols_[task] = sheet->column(name, reference.where);
  }
}

float Companion::matrix_cell(Index row, Index task) const {
  const Index col = matrix_->cols() == 1 ? 0 : task;
  if (!matrix_->is_sparse) return matrix_->dense.view()(row, col);
  const SparseMatrix& cells = matrix_->sparse;
  const auto end = cells.columns.begin() + cells.starts[row + 1];
  const auto found = std::lower_bound(cells.columns.begin() + cells.starts[row], end, col);
  return found != end && *found == col ? cells.values[found - cells.columns.begin()] : 0;
}

void Companion::reject_matrix_cell(Index row, Index task, std::string_view expected) const {
  throw InputError(fmt::format("{}: row {}, column {}: expected {}, found {}", path_, row,
                               matrix_->cols() == 1 ? 0 : task, expected, matrix_cell(row, task)));
}

bool Companion::is_true(Index row, Index task) const {
  const Index col = cols_[task];
  if (col == kNoColumn) {
    if (!matrix_) return true;
    const float value = matrix_cell(row, task);
    if (!std::isnan(value) && !censor_of_sign(value)) reject_matrix_cell(row, task, "0 or 1");
    return value == 1;
  }
  if (sheet_->is_missing(row, col)) return false;
  if (const auto truth = parse_truth(sheet_->table().cell(row, col))) return *truth;
  const auto number = sheet_->table().number(row, col);
  if (!censor_of_sign(number)) sheet_->reject(row, col, "true or false for `observed_if`");
  return number == 1;
}

Censor Companion::censor(Index row, Index task) const {
  const Index col = cols_[task];
  if (col == kNoColumn) {
    if (!matrix_ || std::isnan(matrix_cell(row, task))) return Censor::exact;
    const auto censor = censor_of_sign(matrix_cell(row, task));
    if (!censor) reject_matrix_cell(row, task, "-1, 0 or 1");
    return *censor;
  }
  if (sheet_->is_missing(row, col)) return Censor::exact;
  auto censor = parse_qualifier(sheet_->table().cell(row, col));
  if (!censor) censor = censor_of_sign(sheet_->table().number_if_clear(row, col));
  if (!censor) sheet_->reject(row, col, "<, = or >");
  return *censor;
}

double Companion::weight(Index row, Index task) const {
  const Index col = cols_[task];
  if (col == kNoColumn) {
    const float weight = matrix_ ? matrix_cell(row, task) : 1;
    if (!std::isfinite(weight) || weight < 0)
      reject_matrix_cell(row, task, "a weight of at least 0");
    return weight;
  }
  const auto weight =
      sheet_->is_missing(row, col) ? std::nullopt : sheet_->table().number(row, col);
  if (!weight || !std::isfinite(*weight) || *weight < 0) {
    sheet_->fail(row, col,
                 "expected a weight of at least 0 for this row's label, found " +
                     quote(sheet_->table().cell(row, col)));
  }
  return *weight;
}

}  // namespace lacuna::data
