#include <lacuna/compute/executor.h>
#include <lacuna/core/error.h>
#include <lacuna/core/memory_limit.h>
#include <lacuna/core/text.h>
#include <lacuna/data/internal/matrix_features.h>
#include <lacuna/data/internal/rows.h>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lacuna::data {
namespace {

[[noreturn]] void reject_feature(const MatrixRows& source, Index row, Index col, float value) {
  throw InputError(fmt::format(
      "{}: row {}, column {}: expected a finite number, found {}; a feature matrix is used as "
      "given, so fill its gaps, or give it as numeric columns of a table",
      source.path, source.first_row + row, col, value));
}

// Rows that are not listed count as whole.
std::vector<Id> checked_lengths(const MatrixRows& source, std::span<const Index> rows,
                                Index steps) {
  std::vector<Id> lengths(source.lengths.size(), static_cast<Id>(steps));
  if (lengths.empty()) return lengths;
  for (const Index row : rows) {
    const double length = source.lengths[row];
    if (length < 1 || length > static_cast<double>(steps) || length != std::floor(length)) {
      throw InputError(fmt::format("{}: row {}: expected a length from 1 to {}, found {}",
                                   source.lengths_path, source.first_row + row, steps, length));
    }
    lengths[row] = static_cast<Id>(length);
  }
  return lengths;
}

SparseMatrix finite_nonzeros(MatrixRows& source, std::span<const Index> rows) {
  SparseMatrix matrix = keep_rows(std::move(source.data.sparse), rows);
  Index kept = 0;
  for (Index at = 0, entry = 0; at < matrix.rows(); ++at) {
    for (; entry < matrix.starts[at + 1]; ++entry) {
      const float value = matrix.values[entry];
      if (!std::isfinite(value)) reject_feature(source, rows[at], matrix.columns[entry], value);
      if (value == 0) continue;
      matrix.columns[kept] = matrix.columns[entry];
      matrix.values[kept++] = value;
    }
    matrix.starts[at + 1] = kept;
  }
  matrix.columns.resize(kept);
  matrix.values.resize(kept);
  return matrix;
}

Matrix as_dense(const SparseMatrix& sparse, const std::string& path) {
  require_memory(4.0 * static_cast<double>(sparse.rows()) * static_cast<double>(sparse.cols),
                 path + " as a dense matrix", "give fewer rows at a time");
  Matrix dense(sparse.rows(), sparse.cols);
  for (Index row = 0; row < sparse.rows(); ++row) {
    for (Index entry = sparse.starts[row]; entry < sparse.starts[row + 1]; ++entry) {
      dense(row, sparse.columns[entry]) = sparse.values[entry];
    }
  }
  return dense;
}

SparseMatrix as_sparse(ConstMatrixView dense) {
  SparseMatrix sparse{.cols = dense.cols};
  for (Index row = 0; row < dense.rows; ++row) {
    for (Index col = 0; col < dense.cols; ++col) {
      if (dense(row, col) != 0) sparse.push(col, dense(row, col));
    }
    sparse.end_row();
  }
  return sparse;
}

}  // namespace

std::string describe_shape(std::span<const Index> shape) {
  std::string text;
  for (const Index size : shape) text += fmt::format("{}{}", text.empty() ? "" : ", ", size);
  return "[" + text + "]";
}

FeatureSchema fit_matrix(const GroupConfig& config, const MatrixInfo& matrix) {
  const auto fail = [&](std::string_view problem) {
    throw InputError(fmt::format("{}: {} is {}, {}", config.where, config.file,
                                 describe_shape(matrix.shape), problem));
  };
  const bool is_cube = matrix.shape.size() == 3;
  FeatureSchema group{.name = config.name,
                      .width = matrix.cols(),
                      .sparse = matrix.is_sparse,
                      .steps = is_cube && config.shape.empty() ? matrix.shape[1] : 0,
                      .image_shape = config.shape,
                      .encoding = Value::map({{"lengths", !config.lengths.empty()}})};
  if (group.width == 0) fail("which has no columns");
  if (!config.shape.empty() && (config.shape[0] * config.shape[1] != group.width ||
                                (is_cube && config.shape[0] != matrix.shape[1]))) {
    fail("which does not hold images of `shape` " + describe_shape(config.shape));
  }
  if (!config.lengths.empty() && group.steps == 0) {
    fail("but `lengths` is for a sequence of [rows, steps, features]");
  }
  if (matrix.svmlight_base) group.encoding["svmlight_base"] = *matrix.svmlight_base;
  return group;
}

MatrixFormat matrix_format_of(const FeatureSchema& group) {
  MatrixFormat format{.svmlight_cols = group.width};
  if (const Value* base = group.encoding.find("svmlight_base"))
    format.svmlight_base = base->integer();
  return format;
}

void check_matrix(const FeatureSchema& group, const MatrixInfo& matrix, const std::string& path,
                  Notices& notices) {
  if (matrix.cols() != group.width ||
      (group.steps > 0 && (matrix.shape.size() != 3 || matrix.shape[1] != group.steps))) {
    const std::string wanted = group.steps > 0
                                   ? fmt::format("{}, {}", group.steps, group.width / group.steps)
                                   : std::to_string(group.width);
    throw InputError(fmt::format("{} is {}, but the model's feature group {} takes [rows, {}]",
                                 path, describe_shape(matrix.shape), quote(group.name), wanted));
  }
  if (matrix.entries_left_out > 0) {
    notices.add(fmt::format("{}: left out {} beyond the model's {}", path,
                            count_of(matrix.entries_left_out, "entry", "entries"),
                            count_of(group.width, "column")));
  }
}

Features encode_matrix(const FeatureSchema& group, MatrixRows source, std::span<const Index> rows,
                       Executor& executor) {
  if (source.data.is_sparse) {
    SparseMatrix sparse = finite_nonzeros(source, rows);
    if (group.sparse) return {std::move(sparse)};
    return {SharedMatrix(as_dense(sparse, source.path))};
  }

  Features features{source.data.dense, checked_lengths(source, rows, group.steps)};
  const ConstMatrixView values = features.dense();
  const auto real_cols = [&](Index row) {
    return features.lengths.empty() ? values.cols
                                    : features.lengths[row] * (values.cols / group.steps);
  };
  executor.for_ranges(std::ssize(rows), values.cols, [&](Index begin, Index end, Worker&) {
    for (const Index row : rows.subspan(begin, end - begin)) {
      const std::span real(values.row(row), real_cols(row));
      const auto bad = std::ranges::find_if(real, [](float x) { return !std::isfinite(x); });
      if (bad != real.end()) reject_feature(source, row, bad - real.begin(), *bad);
    }
  });
  if (group.sparse) return {as_sparse(keep_rows(features, rows).dense())};
  if (source.is_mapped) return features;
  if (features.lengths.empty()) return keep_rows(std::move(features), rows);

  Matrix padded(std::ssize(rows), values.cols);
  for (Index at = 0; at < padded.rows(); ++at) {
    std::copy_n(values.row(rows[at]), real_cols(rows[at]), padded.row(at));
  }
  return {SharedMatrix(std::move(padded)), pick(features.lengths, rows)};
}

}  // namespace lacuna::data
