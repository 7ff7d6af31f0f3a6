#pragma once

#include <lacuna/data/dataset.h>
#include <lacuna/data/internal/config.h>
#include <lacuna/data/internal/notices.h>
#include <lacuna/data/schema.h>
#include <lacuna/io/matrix_file.h>

#include <span>
#include <string>

namespace lacuna::data {

FeatureSchema fit_matrix(const GroupConfig& config, const MatrixInfo& matrix);

/// How to read more data for a fitted group.
MatrixFormat matrix_format_of(const FeatureSchema& group);

/// Throws unless a file has the shape of a fitted group.
void check_matrix(const FeatureSchema& group, const MatrixInfo& matrix, const std::string& path,
                  Notices& notices);

/// Consecutive rows of a feature matrix.
struct MatrixRows {
  std::string path;
  MatrixData data;
  std::string lengths_path;
  std::vector<double> lengths;  ///< Of these rows, or empty.
  Index first_row = 0;          ///< In the file, for messages.
  bool is_mapped = false;
};

/// Checks the listed rows and gives them, with zeros in a sequence's padding. A mapped matrix is
/// given whole and as it is.
Features encode_matrix(const FeatureSchema& group, MatrixRows source, std::span<const Index> rows,
                       Executor& executor);

/// "[7831, 2048]".
std::string describe_shape(std::span<const Index> shape);

}  // namespace lacuna::data
