#pragma once

#include <lacuna/core/eigen.h>
#include <lacuna/data/dataset.h>

#include <cmath>

// The parts of a Dataset, copied from Eigen expressions with a row for each example.
namespace lacuna {

template <class Derived>
Features to_features(const Eigen::DenseBase<Derived>& values) {
  return {to_matrix(values)};
}

template <class Derived>
Features to_features(const Eigen::SparseMatrixBase<Derived>& values) {
  return {to_sparse(values)};
}

/// NaN is missing.
template <class Derived>
Labels to_labels(const Eigen::DenseBase<Derived>& values) {
  return Labels::from_dense(to_matrix(values));
}

/// The cells of `values` where `mask` is true.
template <class Derived, class Mask>
Labels to_labels(const Eigen::DenseBase<Derived>& values, const Eigen::DenseBase<Mask>& mask) {
  return Labels::from_masked(to_matrix(values), to_matrix(mask));
}

/// A stored 0 is an observed 0. An unstored cell, or NaN, is missing.
template <class Derived>
Labels to_labels(const Eigen::SparseMatrixBase<Derived>& values) {
  const SparseMatrix stored = to_sparse(values);
  Labels labels{.cells = {.cols = stored.cols}};
  for (Index row = 0; row < stored.rows(); ++row) {
    for (Index entry = stored.starts[row]; entry < stored.starts[row + 1]; ++entry) {
      const float value = stored.values[entry];
      if (!std::isnan(value)) labels.cells.push(stored.columns[entry], value);
    }
    labels.cells.end_row();
  }
  return labels;
}

}  // namespace lacuna
