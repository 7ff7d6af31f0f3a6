#include <lacuna/model/label_check.h>

#include <fmt/core.h>

#include <cmath>

namespace lacuna {
namespace {

std::optional<std::string> find_fault(const HeadSpec& spec, const TaskSchema& task,
                                      const Labels& labels, Index entry) {
  const float label = labels.cells.values[entry];
  const LabelKind kind = spec.head->label_kind();
  if (!std::isfinite(label)) return fmt::format("{} is no label; leave the cell out", label);
  if (!std::isfinite(labels.weight(entry)) || labels.weight(entry) < 0) {
    return fmt::format("its weight is {}; weights are finite and at least 0", labels.weight(entry));
  }
  if (labels.censor(entry) != Censor::exact && !spec.loss->accepts_censoring()) {
    return "it is censored, and the head's loss takes exact labels only";
  }
  if (kind == LabelKind::count && label < 0) return fmt::format("{} is no count", label);
  if (kind != LabelKind::real && kind != LabelKind::count) {
    const Index classes = kind == LabelKind::binary ? 2 : std::ssize(task.classes);
    if (label < 0 || label >= static_cast<float>(classes) || label != std::floor(label)) {
      return fmt::format("expected a class from 0 to {}, found {}", classes - 1, label);
    }
  }
  return spec.head->reject(label);
}

}  // namespace

void check_labels(std::span<const HeadSpec> heads, const Schema& schema, const Dataset& dataset,
                  const LabelPlaces* places) {
  for (Index h = 0; h < std::ssize(heads); ++h) {
    const std::vector<TaskSchema>& tasks = schema.heads.at(h).tasks;
    if (h >= std::ssize(dataset.labels) || dataset.labels[h].tasks() != std::ssize(tasks) ||
        dataset.labels[h].cells.rows() != dataset.rows()) {
      throw InputError(fmt::format("the head {} needs labels of shape [{}, {}]",
                                   quote(heads[h].name), dataset.rows(), tasks.size()));
    }
    const SparseMatrix& cells = dataset.labels[h].cells;
    cells.validate();
    for (Index row = 0; row < cells.rows(); ++row) {
      for (Index entry = cells.starts[row]; entry < cells.starts[row + 1]; ++entry) {
        const Id task = cells.columns[entry];
        const auto fault = find_fault(heads[h], tasks[task], dataset.labels[h], entry);
        if (!fault) continue;
        const std::string place =
            places != nullptr ? places->describe(h, row, task)
                              : fmt::format("row {}: task {}", row, quote(tasks[task].name));
        throw InputError(fmt::format("{}: {}", place, *fault));
      }
    }
  }
}

}  // namespace lacuna
