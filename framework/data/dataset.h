#pragma once

#include <lacuna/core/matrix.h>
#include <lacuna/core/sparse_matrix.h>

#include <cstdint>
#include <variant>
#include <vector>

namespace lacuna {

/// How a recorded label relates to the true value.
enum class Censor : std::int8_t {
  below = -1,  ///< The truth is at most the label: `<0.5`.
  exact = 0,
  above = 1,  ///< The truth is at least the label: `>10`.
};

/// The observed labels of one head: a row for each example, and a column for each task.
struct Labels {
  /// Observed cells only, never NaN. A binary label is 0 or 1, and a class is its index.
  SparseMatrix cells;
  /// The weight of each stored cell, or empty if all are 1.
  std::vector<float> weights;
  /// The censoring of each stored cell, or empty if all are exact.
  std::vector<Censor> censors;

  /// The labels of a dense matrix in which NaN means missing.
  static Labels from_dense(ConstMatrixView values);
  /// The cells of `values` where `mask` is not zero. The other cells are never read.
  static Labels from_masked(ConstMatrixView values, ConstMatrixView mask);

  Index tasks() const { return cells.cols; }
  Index count() const { return cells.entries(); }
  float weight(Index entry) const { return weights.empty() ? 1 : weights[entry]; }
  Censor censor(Index entry) const { return censors.empty() ? Censor::exact : censors[entry]; }
};

/// One group of inputs, finite and ready for the network. A sequence is dense, with its steps side
/// by side in a row.
struct Features {
  std::variant<SharedMatrix, SparseMatrix> values;
  /// The number of real steps in each row of a sequence, or empty if all steps are real.
  std::vector<Id> lengths;

  bool is_sparse() const { return std::holds_alternative<SparseMatrix>(values); }
  const SparseMatrix& sparse() const { return std::get<SparseMatrix>(values); }
  ConstMatrixView dense() const { return std::get<SharedMatrix>(values).view(); }
  Index rows() const { return is_sparse() ? sparse().rows() : dense().rows; }
  Index cols() const { return is_sparse() ? sparse().cols : dense().cols; }
};

/// Examples in memory, with feature groups and heads in the order of their Schema.
struct Dataset {
  std::vector<Features> features;
  std::vector<Labels> labels;  ///< Empty when only predicting.

  Index rows() const { return features.empty() ? 0 : features.front().rows(); }
};

/// The rows of a Dataset that train, choose the epoch, and give the final score. Each list ascends.
struct Split {
  std::vector<Index> train;
  std::vector<Index> valid;
  std::vector<Index> test;
};

}  // namespace lacuna
