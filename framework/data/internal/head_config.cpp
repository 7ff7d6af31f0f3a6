#include <lacuna/core/text.h>
#include <lacuna/data/internal/config.h>
#include <lacuna/data/internal/words.h>

#include <fmt/core.h>

#include <set>

namespace lacuna::data {
namespace {

std::vector<std::string> read_stated_classes(Options& options, LabelKind kind) {
  if (kind == LabelKind::real || kind == LabelKind::count) return {};
  const bool binary = kind == LabelKind::binary;
  const char* help = binary ? "the spellings of no and yes" : "the classes, in order";
  if (options.raw("classes", help).is_null()) return {};
  std::vector<std::string> classes = options.texts("classes", {}, help);
  std::set<std::string_view> seen;
  for (const std::string& name : classes) {
    if (!seen.insert(without_zero_fraction(name)).second) {
      options.fail("classes", quote(name) + " is listed twice");
    }
  }
  if (classes.size() < 2 || (binary && classes.size() > 2)) {
    options.fail("classes", binary ? "expected [negative, positive]" : "expected two or more");
  }
  return classes;
}

void refuse_censoring(const Options& options, const HeadConfig& head) {
  if (options.has("censor") && !head.accepts_censoring) {
    options.fail("censor", "this head and loss cannot use censored labels; a regression head can");
  }
}

TaskConfig read_task_config(ColumnEntry& entry, const HeadConfig& head) {
  Options& options = entry.options;
  refuse_censoring(options, head);
  const auto text = [&](const char* key, const char* help) {
    return options.optional_text(key, help).value_or("");
  };
  return {.column = entry.column,
          .name = text("name", "the task's name, if not the column's"),
          .weight = options.number("weight", 1, "the task's weight", Range::at_least(0)),
          .classes = read_stated_classes(options, head.kind),
          .censor = text("censor", "the task's column of <, = and >"),
          .observed_if = text("observed_if", "the column that is true where the label counts"),
          .cell_weights = text("cell_weights", "the task's column of weights"),
          .where = entry.where};
}

LongFormConfig read_long_form_config(Options options, const HeadConfig& head,
                                     const std::vector<std::string>& id) {
  LongFormConfig form{.table = read_table_config(options, "heads." + head.name + ".long.table"),
                      .where = options.where()};
  if (form.table.files.empty()) options.fail_missing("table", "give the file of labels");
  form.id = options.texts("id", id, "the columns that name a label's row");
  if (form.id.empty()) options.fail_missing("id", "give the column that names a label's row");
  if (form.id.size() != std::max<std::size_t>(id.size(), 1)) {
    options.fail("id", "expected as many columns as `data.id` has, or one of row numbers");
  }
  form.task = options.text("task", "task", "the column that names a label's task");
  form.value = options.text("value", "value", "the column of labels");
  std::vector<std::string> rules{"error", "first", "last"};
  if (head.kind != LabelKind::classes) rules.insert(rules.end(), {"min", "max"});
  if (head.kind == LabelKind::real || head.kind == LabelKind::count) {
    rules.insert(rules.end(), {"mean", "median"});
  }
  form.repeats = options.choice("repeats", rules, "what becomes of two labels for one cell");
  return form;
}

}  // namespace

HeadConfig read_head_config(HeadRequest& request, const std::vector<std::string>& id) {
  Options& options = request.options;
  HeadConfig head{.name = request.name,
                  .kind = request.kind,
                  .accepts_censoring = request.accepts_censoring,
                  .where = options.where()};
  for (ColumnEntry& entry : read_column_entries(options, "label columns, by name or glob")) {
    head.tasks.push_back(read_task_config(entry, head));
  }
  head.matrix = read_source(options, "labels", "a matrix of labels, in place of columns");
  const Options long_form = options.section("long", "a table with a line for each label", "table");
  if (options.has("long")) head.long_form = read_long_form_config(long_form, head, id);
  if (!head.matrix.empty() && (!head.tasks.empty() || head.long_form)) {
    options.fail("labels", "a head takes its labels from a matrix or from a table, not both");
  }
  if (head.matrix.empty() && head.tasks.empty() && !head.long_form) {
    options.fail_missing("columns", "say where the labels are, with `columns`, `labels` or `long`");
  }

  head.classes = read_stated_classes(options, head.kind);
  head.weight = options.number("weight", 1, "the head's weight in the loss", Range::at_least(0));
  if (!options.raw("task_weights", "a weight for each task").is_null()) {
    head.task_weights =
        options.numbers("task_weights", {}, "a weight for each task", Range::at_least(0));
  }
  head.row_weights = read_reference(options, "row_weights", "a column or file of row weights");
  head.cell_weights =
      read_reference(options, "cell_weights", "columns such as \"{task} weight\", or a matrix");
  head.observed_if =
      read_reference(options, "observed_if", "a column or matrix, true where a label counts");
  refuse_censoring(options, head);
  head.censor =
      read_reference(options, "censor", "columns such as \"{task} qualifier\", or a matrix");
  return head;
}

}  // namespace lacuna::data
