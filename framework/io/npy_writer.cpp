#include <lacuna/core/error.h>
#include <lacuna/io/atomic_file.h>
#include <lacuna/io/npy_writer.h>

#include <fmt/core.h>

#include <bit>

namespace lacuna {
namespace {

void require_written(const std::ostream& out) {
  if (!out) throw Error("cannot write the .npy output; is the disk full, or the pipe closed?");
}

}  // namespace

NpyWriter::NpyWriter(std::ostream& out, Index rows, Index cols)
    : out_(&out), rows_left_(rows), cols_(cols) {
  // Version 1.0, and a description of 118 bytes, so that the values start aligned at 128.
  constexpr std::string_view kPreamble("\x93NUMPY\x01\x00\x76\x00", 10);
  const std::string description =
      fmt::format("{{'descr': '{}f4', 'fortran_order': False, 'shape': ({}, {}), }}",
                  std::endian::native == std::endian::little ? '<' : '>', rows, cols);
  require_written(out << kPreamble << fmt::format("{:117}\n", description));
}

void NpyWriter::append(ConstMatrixView rows) {
  if (rows.cols != cols_ || rows.rows > rows_left_) {
    throw Error(fmt::format("cannot add [{}, {}] to a .npy file with room for [{}, {}]", rows.rows,
                            rows.cols, rows_left_, cols_));
  }
  for (Index r = 0; r < rows.rows; ++r) {
    out_->write(reinterpret_cast<const char*>(rows.row(r)), cols_ * Index{sizeof(float)});
  }
  rows_left_ -= rows.rows;
  require_written(*out_);
}

void NpyWriter::finish() {
  if (rows_left_ != 0) throw Error(fmt::format("a .npy file lacks {} of its rows", rows_left_));
  require_written(out_->flush());
}

void save_npy(const std::string& path, ConstMatrixView matrix) {
  AtomicFile file(path);
  NpyWriter writer(file.stream(), matrix.rows, matrix.cols);
  writer.append(matrix);
  writer.finish();
  file.commit();
}

}  // namespace lacuna
