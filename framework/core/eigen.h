#pragma once

#include <lacuna/core/error.h>
#include <lacuna/core/matrix.h>
#include <lacuna/core/sparse_matrix.h>

#include <Eigen/Core>
#include <Eigen/SparseCore>

#include <limits>
#include <type_traits>

// Between Eigen's matrices and Lacuna's. <lacuna/data/eigen.h> makes features and labels.
namespace lacuna {

/// The Eigen type with the layout of a Matrix.
using EigenMatrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// An Eigen map of a view's values, writable if the view is.
template <class T>
auto as_eigen(BasicMatrixView<T> view) {
  using Mapped = std::conditional_t<std::is_const_v<T>, const EigenMatrix, EigenMatrix>;
  return Eigen::Map<Mapped, Eigen::Unaligned, Eigen::OuterStride<>>(
      view.data, view.rows, view.cols, Eigen::OuterStride<>(view.stride));
}
inline auto as_eigen(Matrix& matrix) { return as_eigen(matrix.view()); }
inline auto as_eigen(const Matrix& matrix) { return as_eigen(matrix.view()); }
void as_eigen(Matrix&&) = delete;

/// A view, without a copy, of a row-major float matrix, a vector, or a block or map of one.
template <class Dense>
auto view_of(Dense&& dense) {
  using Type = std::remove_cvref_t<Dense>;
  static_assert(std::is_same_v<typename Type::Scalar, float> &&
                    (Type::Flags & Eigen::DirectAccessBit) != 0 &&
                    (Type::ColsAtCompileTime == 1 ||
                     (Type::IsRowMajor && Type::InnerStrideAtCompileTime == 1)),
                "only row-major floats in memory can be viewed; to_matrix copies anything");
  static_assert(
      std::is_lvalue_reference_v<Dense> || !std::is_same_v<Type, typename Type::PlainObject>,
      "the view would outlive this temporary; to_matrix copies it");
  using Scalar = std::remove_pointer_t<decltype(dense.data())>;
  return BasicMatrixView<Scalar>{dense.data(), dense.rows(), dense.cols(), dense.rowStride()};
}

/// A float32 copy of any dense expression.
template <class Derived>
Matrix to_matrix(const Eigen::DenseBase<Derived>& expression) {
  Matrix result(expression.rows(), expression.cols());
  as_eigen(result) = expression.derived().matrix().template cast<float>();
  return result;
}

/// A float32 copy of any sparse expression. Stored zeros stay stored.
template <class Derived>
SparseMatrix to_sparse(const Eigen::SparseMatrixBase<Derived>& expression) {
  if (expression.cols() > std::numeric_limits<Id>::max()) {
    throw InputError("a sparse matrix can have at most 2,147,483,647 columns");
  }
  using ByRow = Eigen::SparseMatrix<float, Eigen::RowMajor, typename Derived::StorageIndex>;
  const ByRow rows = expression.template cast<float>();
  SparseMatrix result{.cols = rows.cols()};
  for (Index r = 0; r < rows.rows(); ++r) {
    for (typename ByRow::InnerIterator entry(rows, r); entry; ++entry) {
      result.push(entry.col(), entry.value());
    }
    result.end_row();
  }
  return result;
}

}  // namespace lacuna
