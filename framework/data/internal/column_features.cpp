#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/data/internal/column_features.h>

#include <fmt/core.h>

namespace lacuna::data {

Features encode_columns(const FeatureSchema& group, const Frame& frame, Executor& executor,
                        Notices& notices) {
  if (group.type == "numeric")
    return {SharedMatrix(encode_numeric(group, frame, executor, notices))};
  if (group.type == "categorical") return {encode_categorical(group, frame, executor, notices)};
  if (group.type == "smiles") return {encode_smiles(group, frame, executor, nullptr, notices)};
  throw InputError(fmt::format("the feature group {} has the unknown type {}", quote(group.name),
                               quote(group.type)));
}

std::vector<std::string> column_names(const FeatureSchema& group) {
  std::vector<std::string> names;
  if (const Value* columns = group.encoding.find("columns")) {
    for (const Value& column : columns->items()) names.push_back(column.at("column").text());
  }
  return names;
}

void require_width(const FeatureSchema& group, Index encoded_width) {
  if (encoded_width != group.width) {
    throw InputError(fmt::format("the schema of {} has a width of {}, but its encoding gives {}",
                                 quote(group.name), group.width, encoded_width));
  }
}

JoinedTable::JoinedTable(const Sheet& sheet, std::vector<std::string> id, const std::string& where)
    : sheet_(&sheet), id_(std::move(id)), where_(where), index_(sheet, sheet.columns(id_, where)) {}

std::vector<Index> JoinedTable::rows_for(const Frame& main, Notices& notices) const {
  const std::vector<Index> id_cols = main.sheet.columns(id_, where_);
  const std::string what = sheet_->table().path() + " lacks some ids, whose features are gaps";
  std::vector<Index> rows;
  for (const Index row : main.rows) {
    const std::string key = main.sheet.key(row, id_cols);
    rows.push_back(index_.find(key));
    if (rows.back() == kNoRow) notices.count(what, quote(key));
  }
  return rows;
}

}  // namespace lacuna::data
