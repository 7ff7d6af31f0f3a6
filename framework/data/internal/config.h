#pragma once

#include <lacuna/core/options.h>
#include <lacuna/data/internal/partition.h>
#include <lacuna/data/loader.h>
#include <lacuna/io/table_format.h>

#include <optional>
#include <string>
#include <vector>

// The data's part of a config, as plain structs. Each `where` starts a message about its key.
namespace lacuna::data {

struct TableConfig {
  std::vector<std::string> files;
  TableFormat format;
  Value stated_format = Value::map();  ///< The keys that `format` was read from.
};

/// Values that lie beside the rows or the labels: in a column, or else in a matrix file.
struct Reference {
  std::string column;
  std::string file;
  std::string where;

  bool empty() const { return column.empty() && file.empty(); }
};

struct SplitConfig {
  std::string type = "none";
  Shares shares;
  std::optional<Index> seed;
  /// What holds the folds, groups or times.
  std::vector<std::string> columns;
  std::string file;
  /// The folds or files that are held out.
  std::vector<std::string> valid;
  std::vector<std::string> test;
  Index folds = 0;
  Index fold = 0;
  std::optional<std::string> date_format;
  std::string where;
};

struct FeatureColumn {
  std::string column;  ///< A glob, until the table has been seen.
  bool standardize = true;
  Index min_count = 1;
  Index hash = 0;
  std::string where;
};

struct GroupConfig {
  std::string name;
  std::string type;
  std::vector<FeatureColumn> columns;
  TableConfig table;  ///< Without files, unless the group has a table of its own.
  std::vector<std::string> id;
  Index embedding = 0;
  Index bits = 0;
  Index radius = 0;
  std::string file;
  std::string lengths;
  std::vector<Index> shape;
  std::string where;
};

struct TaskConfig {
  std::string column;  ///< A glob, until the table has been seen. In long form, the task's value.
  std::string name;
  double weight = 1;
  std::vector<std::string> classes;
  /// Columns that take the place of the head's.
  std::string censor;
  std::string observed_if;
  std::string cell_weights;
  bool is_absent = false;  ///< The data that is being scored has no labels for it.
  std::string where;
};

/// Labels with a line each.
struct LongFormConfig {
  TableConfig table;
  std::vector<std::string> id;
  std::string task;
  std::string value;
  std::string repeats;
  std::string where;
};

struct HeadConfig {
  std::string name;
  LabelKind kind = LabelKind::binary;
  bool accepts_censoring = false;
  std::vector<TaskConfig> tasks;
  std::string matrix;
  std::optional<LongFormConfig> long_form;
  double weight = 1;
  std::vector<double> task_weights;
  std::vector<std::string> classes;
  Reference censor;
  Reference observed_if;
  Reference cell_weights;
  Reference row_weights;
  std::string where;
};

inline constexpr Index kMostTasks = 10'000'000;

inline bool has_classes(LabelKind kind) {
  return kind == LabelKind::classes || kind == LabelKind::ordered_classes;
}

/// A path, or the name of something in memory.
std::string read_source(Options& options, std::string_view key, std::string_view help);
std::vector<std::string> read_sources(Options& options, std::string_view key,
                                      std::string_view help);
Reference read_reference(Options& options, std::string_view key, std::string_view help);
/// Reads the section `table` of `parent`, whose key in messages is `key`.
TableConfig read_table_config(Options& parent, const std::string& key);
/// A table without files, from the `stated_format` that a model saved.
TableConfig table_config_of(const Value& stated_format);

/// Lays `Input::settings` over a table's format and its missing markers.
void apply_reading_settings(const Value& settings, TableConfig& table, Value& missing);

/// An item of `columns`: a name or a glob, and any options of its own.
struct ColumnEntry {
  std::string column;
  Options options;
  std::string where;
};
std::vector<ColumnEntry> read_column_entries(Options& parent, std::string_view help);
std::string read_required_text(Options& options, std::string_view key, std::string_view help);

SplitConfig read_split_config(Options options);
std::vector<GroupConfig> read_group_configs(Options features, const std::vector<std::string>& id);
HeadConfig read_head_config(HeadRequest& request, const std::vector<std::string>& id);

}  // namespace lacuna::data

namespace lacuna {

struct DataConfig {
  data::TableConfig table;
  std::vector<std::string> id;
  std::vector<std::string> ignore;
  Value missing;  ///< {add: [markers], columns: {glob: [markers]}}
  data::Reference weight;
  data::SplitConfig split;
  std::vector<data::GroupConfig> groups;  ///< Empty if they are to be inferred.
  std::vector<data::HeadConfig> heads;
  Options root;
  Options section;  ///< `data`
};

}  // namespace lacuna
