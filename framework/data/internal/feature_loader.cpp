#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/data/internal/feature_loader.h>
#include <lacuna/data/internal/roles.h>
#include <lacuna/data/internal/rows.h>

#include <fmt/core.h>

#include <algorithm>

namespace lacuna::data {

FeatureLoader::FeatureLoader(GroupConfig config, const FeatureSchema* saved, const Sheet* main,
                             Workspace& workspace)
    : config_(std::move(config)),
      schema_(saved != nullptr ? *saved
                               : FeatureSchema{.name = config_.name, .type = config_.type}),
      is_fitted_(saved != nullptr),
      workspace_(&workspace),
      main_(main),
      sheet_(main) {
  if (config_.type == "matrix") {
    Sources& sources = workspace.sources();
    matrix_.path = config_.file;
    matrix_.data =
        sources.matrix(config_.file, is_fitted_ ? matrix_format_of(schema_) : MatrixFormat());
    if (!is_fitted_) schema_ = fit_matrix(config_, matrix_.data);

    check_matrix(schema_, matrix_.data, config_.file, workspace.notices());
    workspace.agree_on_rows(matrix_.data.rows(), config_.file);
    matrix_.is_mapped = !schema_.sparse && sources.is_mapped(matrix_.data);
    if (config_.lengths.empty()) return;
    if (schema_.steps == 0)
      throw InputError(config_.where + " is not a sequence, so it takes no `lengths`");
    matrix_.lengths_path = config_.lengths;
    matrix_.lengths = sources.vector(config_.lengths);
    workspace.agree_on_rows(std::ssize(matrix_.lengths), config_.lengths);
    return;
  }
  if (!config_.table.files.empty()) {
    sheet_ = &workspace.open(config_.table);
    const Roles roles(*sheet_, config_);
    joined_.emplace(*sheet_, config_.id, config_.where);
    schema_.encoding["join"] =
        Value::map({{"id", config_.id}, {"format", config_.table.stated_format}});
  }
  for (const FeatureColumn& column : config_.columns) {
    workspace.use(*sheet_, sheet_->column(column.column, column.where));
  }
}

std::vector<Index> FeatureLoader::own_rows(std::span<const Index> rows, Notices& notices) const {
  if (!joined_) return {rows.begin(), rows.end()};
  return joined_->rows_for({*main_, rows}, notices);
}

Index FeatureLoader::drop_unreadable(std::vector<Index>& rows) {
  if (config_.type == "matrix") return 0;
  const std::vector<Index> own = own_rows(rows, workspace_->notices());
  if (!own.empty() && std::ranges::count(own, kNoRow) == std::ssize(own)) {
    throw InputError(
        fmt::format("{}: {} has the id of no labelled row", config_.where, sheet_->table().path()));
  }
  if (config_.type != "smiles") return 0;

  if (!is_fitted_) fit_smiles(config_, schema_);
  molecules_ = encode_smiles(schema_, {*sheet_, own}, workspace_->executor(),
                             &workspace_->sources(), workspace_->notices());
  molecule_rows_ = std::exchange(rows, {});
  for (Index at = 0; at < molecules_.rows(); ++at) {
    if (molecules_.row_size(at) > 0) rows.push_back(molecule_rows_[at]);
  }
  if (rows.empty()) {
    throw InputError(fmt::format("{}: no labelled row has a readable molecule in the column {}",
                                 config_.where, quote(config_.columns.front().column)));
  }
  return std::ssize(molecule_rows_) - std::ssize(rows);
}

Features FeatureLoader::encode(std::span<const Index> rows, std::span<const Index> training) {
  Executor& executor = workspace_->executor();
  if (config_.type == "matrix") return encode_matrix(schema_, std::move(matrix_), rows, executor);
  if (config_.type == "smiles") {
    std::vector<Index> positions;
    for (const Index row : rows) {
      positions.push_back(std::ranges::lower_bound(molecule_rows_, row) - molecule_rows_.begin());
    }
    return {keep_rows(std::move(molecules_), positions)};
  }
  Notices reported_before;
  const std::vector<Index> own = own_rows(rows, reported_before);
  Notices& notices = workspace_->notices();
  if (!is_fitted_ && config_.type == "numeric") {
    return {SharedMatrix(
        fit_and_encode_numeric(config_, {*sheet_, own}, training, executor, notices, schema_))};
  }
  if (!is_fitted_)
    fit_categorical(config_, {*sheet_, pick(own, training)}, executor, notices, schema_);
  return encode_columns(schema_, {*sheet_, own}, executor, notices);
}

}  // namespace lacuna::data
