#pragma once

#include <lacuna/core/index.h>

#include <initializer_list>
#include <memory>
#include <span>
#include <type_traits>

namespace lacuna {

/// A row-major window on numbers that someone else owns.
template <class T>
struct BasicMatrixView {
  T* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index stride = cols;  ///< Elements from one row to the next.

  Index size() const { return rows * cols; }
  T* row(Index r) const { return data + r * stride; }
  T& operator()(Index r, Index c) const { return data[r * stride + c]; }

  BasicMatrixView row_range(Index first, Index count) const {
    return {row(first), count, cols, stride};
  }
  BasicMatrixView col_range(Index first, Index count) const {
    return {data + first, rows, count, stride};
  }

  operator BasicMatrixView<const T>() const requires(!std::is_const_v<T>) {
    return {data, rows, cols, stride};
  }
};

using MatrixView = BasicMatrixView<float>;
using ConstMatrixView = BasicMatrixView<const float>;

/// A contiguous row-major float32 matrix, aligned for vectors and on huge pages when large.
class Matrix {
 public:
  Matrix() = default;
  /// A matrix of zeros. Large ones take no memory until they are written.
  Matrix(Index rows, Index cols);
  Matrix(std::initializer_list<std::initializer_list<float>> rows);
  explicit Matrix(ConstMatrixView source);

  Matrix(const Matrix& other) : Matrix(other.view()) {}
  Matrix(Matrix&& other) noexcept { swap(other); }
  Matrix& operator=(const Matrix& other);
  Matrix& operator=(Matrix&& other) noexcept;
  ~Matrix() = default;

  /// Changes the shape and leaves the contents unspecified. Storage is kept, and grows with room
  /// to spare, so a buffer that is reused every step soon stops allocating.
  void resize(Index rows, Index cols);
  void assign(ConstMatrixView source);
  void swap(Matrix& other) noexcept;

  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  Index size() const { return rows_ * cols_; }
  float* data() { return storage_.get(); }
  const float* data() const { return storage_.get(); }
  float* row(Index r) { return data() + r * cols_; }
  const float* row(Index r) const { return data() + r * cols_; }
  float& operator()(Index r, Index c) { return row(r)[c]; }
  float operator()(Index r, Index c) const { return row(r)[c]; }
  std::span<float> values() { return {data(), static_cast<std::size_t>(size())}; }
  std::span<const float> values() const { return {data(), static_cast<std::size_t>(size())}; }

  MatrixView view() { return {data(), rows_, cols_}; }
  ConstMatrixView view() const { return {data(), rows_, cols_}; }
  operator MatrixView() { return view(); }
  operator ConstMatrixView() const { return view(); }

 private:
  struct Release {
    std::size_t mapped_bytes;  // 0 for heap memory
    void operator()(float* data) const;
  };
  using Storage = std::unique_ptr<float, Release>;
  static Storage allocate_zeros(Index count);

  Storage storage_;
  Index capacity_ = 0;
  Index rows_ = 0;
  Index cols_ = 0;
};

/// A read-only matrix that keeps its memory alive, whether that is a Matrix or a mapped file.
class SharedMatrix {
 public:
  SharedMatrix() = default;
  SharedMatrix(Matrix matrix);
  SharedMatrix(ConstMatrixView view, std::shared_ptr<const void> owner)
      : view_(view), owner_(std::move(owner)) {}

  ConstMatrixView view() const { return view_; }

 private:
  ConstMatrixView view_;
  std::shared_ptr<const void> owner_;
};

void fill(MatrixView target, float value);
/// Copies between views of one shape.
void copy(ConstMatrixView source, MatrixView target);

}  // namespace lacuna
