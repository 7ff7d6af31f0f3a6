#pragma once

#include <lacuna/io/input_file.h>
#include <lacuna/io/matrix_file.h>

namespace lacuna::matrix_io {

/// The rows of a matrix file, in order.
class RowSource {
 public:
  explicit RowSource(MatrixInfo info) : info_(std::move(info)) {}
  RowSource(const RowSource&) = delete;
  RowSource& operator=(const RowSource&) = delete;
  virtual ~RowSource() = default;

  const MatrixInfo& info() const { return info_; }
  Index rows_left() const { return info_.rows() - next_row_; }

  /// `count` is at most `rows_left`.
  MatrixData next(Index count);

 protected:
  /// Sets the values of `rows`, whose shape is set.
  virtual void read(Index first_row, MatrixData& rows) = 0;

 private:
  MatrixInfo info_;
  Index next_row_ = 0;
};

std::unique_ptr<RowSource> rows_in_memory(MatrixData whole);

std::unique_ptr<RowSource> open_npy(const InputFile& input, const MatrixFormat& format);
std::unique_ptr<RowSource> open_npz(const InputFile& input, const MatrixFormat& format);
std::unique_ptr<RowSource> open_matrix_market(const InputFile& input, const MatrixFormat& format);
std::unique_ptr<RowSource> open_svmlight(const InputFile& input, const MatrixFormat& format);

/// Throws InputError unless the shape has one to three extents, within the limits.
void check_shape(const std::vector<Index>& shape, const std::string& name);

/// Nothing for a finite value that float32 would turn into infinity.
std::optional<float> to_float32(double value);

}  // namespace lacuna::matrix_io
