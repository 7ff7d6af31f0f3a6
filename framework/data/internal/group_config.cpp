#include <lacuna/data/internal/config.h>
#include <lacuna/data/internal/morgan.h>

namespace lacuna::data {
namespace {

constexpr double kWidestGroup = 1 << 28;

// The options that a group sets for all its columns, and a column for itself.
FeatureColumn read_column_options(Options& options, const std::string& type, FeatureColumn column) {
  if (type == "numeric") {
    column.standardize =
        options.flag("standardize", column.standardize, "scale to mean 0 and variance 1");
    return column;
  }
  column.hash = options.integer("hash", column.hash, "buckets to use in place of a vocabulary",
                                Range::between(0, kWidestGroup));
  column.min_count = options.integer("min_count", column.min_count,
                                     "rarer categories count as unseen", Range::at_least(1));
  if (column.hash > 0 && column.min_count > 1) {
    options.fail("min_count", "a hashed column has no vocabulary; give `hash` or `min_count`");
  }
  return column;
}

void read_feature_columns(Options& options, GroupConfig& group) {
  const FeatureColumn defaults = read_column_options(options, group.type, {});
  for (ColumnEntry& entry : read_column_entries(options, "names or globs")) {
    FeatureColumn column = read_column_options(entry.options, group.type, defaults);
    column.column = entry.column;
    column.where = entry.where;
    group.columns.push_back(std::move(column));
  }
  if (group.columns.empty()) options.fail_missing("columns", "list the group's columns");
}

void read_matrix_keys(Options& options, GroupConfig& group) {
  group.file = read_source(options, "file", "a .npy, .npz, .mtx or .svm file");
  if (group.file.empty()) options.fail_missing("file", "give a .npy, .npz, .mtx or .svm file");
  group.lengths = read_source(options, "lengths", "a .npy file of each sequence's real steps");
  group.shape = options.integers("shape", {}, "height and width, if the columns are pixels",
                                 Range::between(1, kWidestGroup));
  if (!group.shape.empty() && group.shape.size() != 2) {
    options.fail("shape", "expected [height, width]");
  }
}

GroupConfig read_group_config(const std::string& name, Options options,
                              const std::vector<std::string>& id) {
  if (!options.has("type")) {
    options.fail_missing("type", "the choices are numeric, categorical, smiles and matrix");
  }
  GroupConfig group{.name = name, .where = options.where()};
  group.type = options.choice("type", {"numeric", "categorical", "smiles", "matrix"}, "the input");
  if (group.type == "matrix") {
    read_matrix_keys(options, group);
    return group;
  }
  if (group.type == "smiles") {
    group.columns = {{.column = read_required_text(options, "column", "the column of SMILES"),
                      .where = options.where("column")}};
    group.bits =
        options.integer("bits", 2048, "the fingerprint's width", Range::between(1, 1 << 24));
    group.radius =
        options.integer("radius", 2, "bonds around each atom", Range::between(0, kLargestRadius));
  } else {
    read_feature_columns(options, group);
  }
  if (group.type == "categorical") {
    group.embedding = options.integer("embedding", 0, "each column's width, or 0 for one-hot",
                                      Range::between(0, 1 << 16));
  }
  group.table = read_table_config(options, "features." + name + ".table");
  if (!group.table.files.empty() || options.has("id")) {
    group.id = options.texts("id", id, "the columns that join the two tables");
    if (group.table.files.empty()) options.fail("id", "there is no `table` for this to join");
    if (group.id.empty()) options.fail_missing("id", "name the column that both tables have");
  }
  return group;
}

}  // namespace

std::vector<GroupConfig> read_group_configs(Options features, const std::vector<std::string>& id) {
  std::vector<GroupConfig> groups;
  for (const std::string& name : features.keys()) {
    groups.push_back(read_group_config(name, features.section(name, "a group of inputs"), id));
  }
  return groups;
}

}  // namespace lacuna::data
