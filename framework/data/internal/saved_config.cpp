#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/data/internal/column_features.h>
#include <lacuna/data/internal/companion.h>
#include <lacuna/data/internal/head_labels.h>
#include <lacuna/data/internal/saved_config.h>

#include <fmt/core.h>

#include <algorithm>

namespace lacuna::data {
namespace {

GroupConfig group_config_of(const FeatureSchema& schema) {
  GroupConfig group{.name = schema.name,
                    .type = schema.type,
                    .where = "the model's feature group " + quote(schema.name)};
  for (const std::string& name : column_names(schema))
    group.columns.push_back({.column = name, .where = group.where});
  return group;
}

bool takes_lengths(const FeatureSchema& group) {
  const Value* lengths = group.encoding.find("lengths");
  return lengths != nullptr && lengths->boolean();
}

std::string named_file(const Input& input, const std::string& name) {
  const auto found = input.named.find(name);
  return found == input.named.end() ? "" : found->second;
}

[[noreturn]] void ask_for_file(const std::string& where, std::string_view what,
                               const std::string& name) {
  throw InputError(fmt::format("{} needs {}; give it as {}=FILE", where, what, printable(name)));
}

void check_input_names(const Schema& schema, const Input& input) {
  std::vector<std::string> names;
  for (const FeatureSchema& group : schema.features) {
    if (group.type == "matrix" || group.encoding.find("join") != nullptr)
      names.push_back(group.name);
    if (group.steps > 0) names.push_back(group.name + ".lengths");
  }
  for (const HeadSchema& head : schema.heads) {
    for (const char* suffix : {"", ".labels", ".censor", ".observed_if"})
      names.push_back(head.name + suffix);
  }
  for (const auto& [name, file] : input.named) {
    if (std::ranges::count(names, name) == 0) {
      throw InputError(
          fmt::format("the model takes no file called {}; {}", quote(name), suggest(name, names)));
    }
  }
}

// A matrix group that has no named file takes `spare_matrix`.
GroupConfig locate_group(const FeatureSchema& saved, const Input& input,
                         std::string& spare_matrix) {
  GroupConfig group = group_config_of(saved);
  const std::string file = named_file(input, saved.name);
  const Value* join = saved.encoding.find("join");
  if (saved.type == "matrix") {
    group.file = file.empty() ? std::exchange(spare_matrix, "") : file;
    if (group.file.empty()) ask_for_file(group.where, "a matrix", saved.name);
    group.lengths = named_file(input, saved.name + ".lengths");
    if (takes_lengths(saved) && group.lengths.empty()) {
      ask_for_file(group.where, "the sequences' lengths", saved.name + ".lengths");
    }
  } else if (join != nullptr && !file.empty()) {
    group.table = table_config_of(join->at("format"));
    group.table.files = {file};
    group.id = join->at("id").texts();
  } else if (join != nullptr) {  // the columns may have been joined beforehand
    for (FeatureColumn& column : group.columns) {
      column.where += fmt::format(" (give its own table as {}=FILE)", printable(saved.name));
    }
  }
  return group;
}

bool names_matrix(const Input& input, const std::string& path) {
  return input.sources != nullptr ? input.sources->is_matrix(path) : is_matrix_path(path);
}

void locate_labels(HeadConfig& head, const std::string& file, bool is_matrix, const Sheet* main,
                   Notices& notices) {
  if (!file.empty() && head.long_form && !is_matrix) {
    head.long_form->table.files = {file};
    return;
  }
  const bool had_own_file = head.long_form || !head.matrix.empty();
  head.long_form.reset();
  head.matrix = file;
  if (!file.empty()) return;
  for (TaskConfig& task : head.tasks) task.is_absent = main == nullptr || !main->find(task.column);
  if (had_own_file && std::ranges::all_of(head.tasks, &TaskConfig::is_absent)) {
    notices.add(
        fmt::format("to score {}, give its labels as {}=FILE", head.where, printable(head.name)));
  }
}

// Labels that come without their qualifiers can still be scored, but not without their condition.
void locate_companions(HeadConfig& head, const Input& input, const Sheet* main, Notices& notices) {
  const bool is_scored = !std::ranges::all_of(head.tasks, &TaskConfig::is_absent);
  const auto locate = [&](Reference& reference, const std::string& name) {
    const bool had_file = !reference.file.empty();
    reference.file = named_file(input, name);
    if (!reference.file.empty() || !is_scored) reference.column.clear();
    return !had_file || !reference.file.empty() || !is_scored;
  };
  if (!locate(head.observed_if, head.name + ".observed_if")) {
    ask_for_file(head.where, "its `observed_if` matrix", head.name + ".observed_if");
  }
  bool has_qualifiers = locate(head.censor, head.name + ".censor");
  for (TaskConfig& task : head.tasks) {
    if (head.long_form || main == nullptr || task.is_absent) continue;
    task.censor = companion_column(head.censor, task, &TaskConfig::censor, *main);
    if (task.censor.empty() || main->find(task.censor)) continue;
    task.censor.clear();
    has_qualifiers = false;
  }
  if (!head.long_form) head.censor.column.clear();
  if (!has_qualifiers) {
    notices.add(head.where +
                " was trained with qualifiers that this input lacks; such labels count as exact");
  }
}

}  // namespace

DataConfig config_for_features(const Schema& schema, const Input& input) {
  check_input_names(schema, input);
  DataConfig config;
  if (!schema.table.is_null()) {
    config.table = table_config_of(schema.table.at("format"));
    config.id = schema.table.at("id").texts();
    config.missing = schema.table.at("missing");
  }
  apply_reading_settings(input.settings, config.table, config.missing);
  config.table.format.follows_decimal_commas =
      !schema.table.is_null() && schema.table.find("decimal_commas") != nullptr;
  const bool needs_table = std::ranges::any_of(
      schema.features, [](const auto& group) { return group.type != "matrix"; });
  const bool is_matrix = names_matrix(input, input.path);
  if (needs_table && (is_matrix || input.path.empty())) {
    throw InputError(
        fmt::format("the model reads the columns of a table, so its input must be a CSV file{}",
                    is_matrix ? ", not " + input.path : ""));
  }
  std::string spare_matrix = input.path;
  if (!input.path.empty() && !is_matrix && (needs_table || !schema.table.is_null())) {
    config.table.files = {std::exchange(spare_matrix, "")};
  }

  for (const FeatureSchema& saved : schema.features) {
    config.groups.push_back(locate_group(saved, input, spare_matrix));
  }
  if (!spare_matrix.empty()) {
    throw InputError(
        fmt::format("every feature group has a named file, so {} would not be used", input.path));
  }
  return config;
}

void add_heads(DataConfig& config, const Schema& schema, const Input& input, const Sheet* main,
               Notices& notices) {
  for (const HeadSchema& saved : schema.heads) {
    HeadConfig& head = config.heads.emplace_back(head_config_of(saved));
    std::string file = named_file(input, saved.name + ".labels");
    if (file.empty() &&
        std::ranges::count(schema.features, saved.name, &FeatureSchema::name) == 0) {
      file = named_file(input, saved.name);
    }
    locate_labels(head, file, names_matrix(input, file), main, notices);
    locate_companions(head, input, main, notices);
  }
}

std::vector<GroupConfig> groups_for_transfer(const Schema& pretrained,
                                             const std::vector<GroupConfig>& listed, bool has_table,
                                             Notices& notices) {
  std::vector<GroupConfig> groups;
  std::vector<std::string> names;
  for (const FeatureSchema& saved : pretrained.features) {
    names.push_back(saved.name);
    groups.push_back(group_config_of(saved));
  }
  for (const GroupConfig& given : listed) {
    const auto group = listed.size() == 1 && groups.size() == 1
                           ? groups.begin()
                           : std::ranges::find(groups, given.name, &GroupConfig::name);
    if (group == groups.end() || group->type != given.type) {
      throw InputError(
          fmt::format("{}: the saved model has no {} group of this name; its groups are {}",
                      given.where, given.type, list_in_words(names)));
    }
    group->file = given.file;
    group->lengths = given.lengths;
    group->table = given.table;
    group->id = given.id;
    if (given.type != "matrix") {
      notices.add("the columns and options of the feature groups are those of the saved model");
    }
  }
  for (const GroupConfig& group : groups) {
    if (group.type == "matrix" ? group.file.empty() : !has_table) {
      throw InputError(fmt::format(
          "{} needs {}", group.where,
          group.type == "matrix" ? "a file; list the group under `features`" : "`data.table`"));
    }
  }
  return groups;
}

}  // namespace lacuna::data
