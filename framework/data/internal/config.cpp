#include <lacuna/core/error.h>
#include <lacuna/data/internal/config.h>
#include <lacuna/data/sources.h>

#include <fmt/core.h>

#include <algorithm>

namespace lacuna {
namespace data {
namespace {

bool names_memory(const Value& value) {
  if (value.is_list()) return std::ranges::any_of(value.items(), names_memory);
  return value.is_scalar() && Sources::is_in_memory(value.text());
}

Value read_missing_markers(Options options) {
  const auto added = options.texts("add", {}, "markers of a missing cell, beside the usual ones");
  Options columns = options.section("columns", "the only markers of some columns, by name or glob");
  Value own = Value::map();
  for (const std::string& name : columns.keys()) own.append(name, columns.texts(name, {}, ""));
  return Value::map({{"add", added}, {"columns", own}});
}

// The first key that cannot do without `data.table`, or nothing.
std::string first_use_of_table(const DataConfig& config) {
  for (const HeadConfig& head : config.heads) {
    if (head.matrix.empty() && !head.long_form) return head.where;
  }
  for (const GroupConfig& group : config.groups) {
    if (group.type != "matrix") return group.where;
  }
  if (!config.split.columns.empty() || config.split.type == "files") return config.split.where;
  if (!config.id.empty()) return config.section.where("id");
  return config.ignore.empty() ? "" : config.section.where("ignore");
}

}  // namespace

std::string read_source(Options& options, std::string_view key, std::string_view help) {
  const bool in_memory = names_memory(options.raw(key, help));
  return (in_memory ? options.optional_text(key, help) : options.optional_path(key, help))
      .value_or("");
}

std::vector<std::string> read_sources(Options& options, std::string_view key,
                                      std::string_view help) {
  const Value& given = options.raw(key, help);
  if (given.is_null()) return {};
  return names_memory(given) ? options.texts(key, {}, help) : options.paths(key, help);
}

Reference read_reference(Options& options, std::string_view key, std::string_view help) {
  const std::string text = options.optional_text(key, help).value_or("");
  if (is_matrix_path(text) || Sources::is_in_memory(text)) {
    return {.file = read_source(options, key, help), .where = options.where(key)};
  }
  return {.column = text, .where = options.where(key)};
}

std::string read_required_text(Options& options, std::string_view key, std::string_view help) {
  const auto text = options.optional_text(key, help);
  if (!text) options.fail_missing(key, fmt::format("give {}", help));
  return *text;
}

TableConfig read_table_config(Options& parent, const std::string& key) {
  Options options =
      parent.section("table", "a CSV file, or several with the same columns", "files");
  TableConfig table{.files = read_sources(options, "files", "the table's files, in order"),
                    .format = read_table_format(options, key)};
  if (parent.has("table") && table.files.empty()) options.fail_missing("files", "give a path");
  table.stated_format = options.resolved();
  table.stated_format.erase("files");
  return table;
}

TableConfig table_config_of(const Value& stated_format) {
  Options options(stated_format);
  return {.format = read_table_format(options), .stated_format = stated_format};
}

void apply_reading_settings(const Value& settings, TableConfig& table, Value& missing) {
  if (settings.is_null()) return;
  Options root(settings);
  Options section = root.section("data", "how the table is read");
  Options format = section.section("table", "its format");
  for (const std::string& key : table.stated_format.keys()) {
    format.set_default(key, table.stated_format.at(key));
  }
  table.format = read_table_format(format);
  table.stated_format = format.resolved();

  Value markers = read_missing_markers(section.section("missing", "further markers", "add"));
  root.finish();
  if (!missing.is_null()) {
    for (const Value& marker : missing.at("add").items()) markers["add"].push_back(marker);
    for (const std::string& name : missing.at("columns").keys()) {
      if (markers["columns"].find(name) == nullptr)
        markers["columns"][name] = missing.at("columns").at(name);
    }
  }
  missing = std::move(markers);
}

std::vector<ColumnEntry> read_column_entries(Options& parent, std::string_view help) {
  std::vector<ColumnEntry> entries;
  const Value& given = parent.raw("columns", help);
  if (given.is_null()) return entries;
  if (given.is_map() || std::ranges::any_of(given.items(), &Value::is_map)) {
    for (Options& entry : parent.sections("columns", help, "column")) {
      entries.push_back(
          {read_required_text(entry, "column", "a name or a glob"), entry, entry.where()});
    }
  } else {  // plain names stay plain in the resolved config
    const std::string where = parent.where("columns");
    for (const auto& name : parent.texts("columns", {}, help))
      entries.push_back({name, Options(), where});
  }
  return entries;
}

}  // namespace data

DataSpec read_data_spec(Options& root, std::span<HeadRequest> heads) {
  auto config = std::make_shared<DataConfig>();
  Options section = root.section("data", "the table, and how it is read and split");
  config->root = root;
  config->section = section;
  config->table = data::read_table_config(section, "data.table");
  config->id = section.texts("id", {}, "columns that identify a row, copied into predictions");
  config->ignore = section.texts("ignore", {}, "columns or globs that have no role");
  config->missing =
      data::read_missing_markers(section.section("missing", "what marks a missing cell", "add"));
  config->weight = data::read_reference(section, "weight", "a column or file of row weights");
  config->split = data::read_split_config(section.plugin("split", "random", "the held-out rows"));
  section.finish();  // a misspelt `table` explains itself better than its absence does

  config->groups = data::read_group_configs(
      root.section("features", "named groups of inputs; by default, all unused columns"),
      config->id);
  for (HeadRequest& head : heads) config->heads.push_back(data::read_head_config(head, config->id));

  if (config->table.files.empty()) {
    if (const std::string user = data::first_use_of_table(*config); !user.empty()) {
      if (!root.has("data")) root.fail_missing("data", "give `data: {table: FILE.csv}`");
      throw InputError(user + ": this needs a table; give its path as `data.table`");
    }
    const bool has_markers =
        config->missing.at("add").size() + config->missing.at("columns").size() > 0;
    if (has_markers && std::ranges::none_of(config->heads, [](const auto& head) {
          return head.long_form.has_value();
        })) {
      section.fail(
          "missing",
          "markers apply to tables; in a matrix, make a missing label NaN or leave it unstored");
    }
    if (config->groups.empty()) {
      root.fail_missing("features",
                        "give `data.table`, or `features: {x: {type: matrix, file: FILE}}`");
    }
  }
  return {config};
}

}  // namespace lacuna
