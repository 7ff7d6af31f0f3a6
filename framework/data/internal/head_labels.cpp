#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/data/internal/head_labels.h>
#include <lacuna/data/internal/label_collector.h>
#include <lacuna/data/internal/long_form.h>
#include <lacuna/data/internal/matrix_features.h>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lacuna::data {
namespace {

// Gives each task its name, its whole weight and any classes from a saved model.
void complete_tasks(HeadConfig& head, const Schema* pretrained) {
  if (!head.task_weights.empty() && head.task_weights.size() != head.tasks.size()) {
    throw InputError(fmt::format("{}: `task_weights` has {}, but the head has {}", head.where,
                                 count_of(std::ssize(head.task_weights), "weight"),
                                 count_of(std::ssize(head.tasks), "task")));
  }
  std::map<std::string_view, const TaskSchema*> saved;
  if (pretrained != nullptr && has_classes(head.kind) && head.classes.empty()) {
    for (const HeadSchema& other : pretrained->heads) {
      if (other.kind != head.kind) continue;
      for (const TaskSchema& task : other.tasks) saved.emplace(task.name, &task);
    }
  }
  for (std::size_t i = 0; i < head.tasks.size(); ++i) {
    TaskConfig& task = head.tasks[i];
    if (task.name.empty()) task.name = task.column;
    if (!head.task_weights.empty()) task.weight *= head.task_weights[i];
    if (task.classes.empty() && saved.contains(task.name)) task.classes = saved[task.name]->classes;
  }
}

MatrixData open_label_matrix(HeadConfig& head, Workspace& workspace) {
  MatrixData matrix = workspace.sources().matrix(head.matrix, {.repeats = Repeats::refuse});
  const Index tasks = matrix.cols();
  if (matrix.shape.size() > 2 || tasks == 0 || tasks > kMostTasks ||
      (!head.tasks.empty() && std::ssize(head.tasks) != tasks)) {
    throw InputError(fmt::format("{}: {} is {}, but the labels must be [rows, {}]", head.where,
                                 head.matrix, describe_shape(matrix.shape),
                                 head.tasks.empty() ? fmt::format("1 to {} tasks", kMostTasks)
                                                    : std::to_string(head.tasks.size())));
  }
  workspace.agree_on_rows(matrix.rows(), head.matrix);
  for (Index task = std::ssize(head.tasks); task < tasks; ++task) {
    head.tasks.push_back({.column = fmt::format("{}.{}", head.name, task)});
  }
  return matrix;
}

void collect_matrix(const MatrixData& matrix, LabelCollector& collector) {
  const SparseMatrix& sparse = matrix.sparse;
  const ConstMatrixView dense = matrix.dense.view();
  for (Index row = 0; row < matrix.rows(); ++row) {
    if (matrix.is_sparse) {
      for (Index entry = sparse.starts[row]; entry < sparse.starts[row + 1]; ++entry) {
        collector.add_number(row, sparse.columns[entry], sparse.values[entry]);
      }
    } else {
      for (Index task = 0; task < dense.cols; ++task)
        collector.add_number(row, task, dense(row, task));
    }
    collector.end_row();
  }
}

void collect_columns(const HeadConfig& head, const Sheet* sheet, LabelCollector& collector,
                     Workspace& workspace) {
  std::vector<std::pair<Index, Index>> sources;
  for (Index task = 0; task < std::ssize(head.tasks); ++task) {
    if (head.tasks[task].is_absent) continue;
    sources.emplace_back(task, sheet->column(head.tasks[task].column));
    workspace.use(*sheet, sources.back().second);
  }
  for (Index row = 0; row < workspace.rows(); ++row) {
    for (const auto& [task, col] : sources) collector.add_text(row, task, col);
    collector.end_row();
  }
}

void apply_row_weights(const Reference& reference, const Sheet* main, Workspace& workspace,
                       Labels& labels) {
  if (reference.empty()) return;
  const SparseMatrix& cells = labels.cells;
  const Companion weights(reference, std::vector<TaskConfig>(1), nullptr, main, cells.rows(),
                          workspace);
  for (Index row = 0; row < cells.rows(); ++row) {
    for (Index entry = cells.starts[row]; entry < cells.starts[row + 1]; ++entry) {
      labels.weights[entry] = static_cast<float>(labels.weights[entry] * weights.weight(row, 0));
    }
  }
}

Value reference_to_value(const Reference& reference) {
  return reference.file.empty() ? Value(reference.column) : Value(true);
}

Reference reference_from(const Value& value, const std::string& where) {
  if (value.kind() == Value::Kind::boolean)
    return {.file = std::string(kUnnamedFile), .where = where};
  return {.column = value.text(), .where = where};
}

Value encoding_of(const HeadConfig& head) {
  Value encoding = Value::map({{"matrix", !head.matrix.empty()},
                               {"accepts_censoring", head.accepts_censoring},
                               {"classes", head.classes},
                               {"censor", reference_to_value(head.censor)},
                               {"observed_if", reference_to_value(head.observed_if)}});
  if (const auto& form = head.long_form) {
    encoding["long"] = Value::map({{"id", form->id},
                                   {"task", form->task},
                                   {"value", form->value},
                                   {"repeats", form->repeats},
                                   {"format", form->table.stated_format}});
  }
  if (!head.matrix.empty()) return encoding;
  for (const TaskConfig& task : head.tasks) {
    Value entry = Value::map({{"column", task.column}});
    if (!task.censor.empty()) entry["censor"] = task.censor;
    if (!task.observed_if.empty()) entry["observed_if"] = task.observed_if;
    encoding["columns"].push_back(std::move(entry));
  }
  return encoding;
}

}  // namespace

HeadLabels read_head_labels(HeadConfig head, const DataConfig& config, const Sheet* main,
                            const Schema* pretrained, Workspace& workspace) {
  std::optional<MatrixData> matrix;
  std::optional<LongForm> lines;
  if (!head.matrix.empty()) matrix = open_label_matrix(head, workspace);
  if (head.long_form) head.tasks = lines.emplace(head, workspace).tasks();
  complete_tasks(head, pretrained);

  HeadLabels result{
      .schema = {.name = head.name, .kind = head.kind, .encoding = encoding_of(head)}};
  LabelCollector collector(head, lines ? &lines->sheet() : main,
                           lines ? lines->sheet().rows() : workspace.rows(), workspace);
  if (matrix) {
    collect_matrix(*matrix, collector);
  } else if (lines) {
    lines->collect(collector);
  } else {
    collect_columns(head, main, collector, workspace);
  }
  Labels& labels = result.labels = collector.finish(result.schema.tasks);
  if (lines) labels = lines->by_row(labels, main, config.id, workspace);

  apply_row_weights(config.weight, main, workspace, labels);
  apply_row_weights(head.row_weights, main, workspace, labels);
  if (!std::ranges::all_of(labels.weights, [](float weight) { return std::isfinite(weight); })) {
    throw InputError(head.where + ": the product of a label's weights does not fit in float32");
  }
  if (std::ranges::count(labels.weights, 1) == labels.count())
    labels.weights = std::vector<float>();
  if (std::ranges::count(labels.censors, Censor::exact) == labels.count())
    labels.censors = std::vector<Censor>();
  return result;
}

HeadConfig head_config_of(const HeadSchema& schema) {
  HeadConfig head{
      .name = schema.name, .kind = schema.kind, .where = "the head " + quote(schema.name)};
  for (const TaskSchema& task : schema.tasks) {
    head.tasks.push_back({.column = task.name, .name = task.name, .classes = task.classes});
  }
  const Value& encoding = schema.encoding;
  if (encoding.is_null()) return head;  // a schema that was made by hand

  if (encoding.at("matrix").boolean()) head.matrix = kUnnamedFile;
  head.accepts_censoring = encoding.at("accepts_censoring").boolean();
  head.classes = encoding.at("classes").texts();
  head.censor = reference_from(encoding.at("censor"), head.where + ": censor");
  head.observed_if = reference_from(encoding.at("observed_if"), head.where + ": observed_if");
  if (const Value* form = encoding.find("long")) {
    head.long_form = {.table = table_config_of(form->at("format")),
                      .id = form->at("id").texts(),
                      .task = form->at("task").text(),
                      .value = form->at("value").text(),
                      .repeats = form->at("repeats").text(),
                      .where = head.where};
  }
  const Value* columns = encoding.find("columns");
  for (Index i = 0; columns != nullptr && i < std::min(columns->size(), std::ssize(head.tasks));
       ++i) {
    const Value& entry = columns->items()[i];
    TaskConfig& task = head.tasks[i];
    task.column = entry.at("column").text();
    if (const Value* own = entry.find("censor")) task.censor = own->text();
    if (const Value* own = entry.find("observed_if")) task.observed_if = own->text();
  }
  return head;
}

}  // namespace lacuna::data
