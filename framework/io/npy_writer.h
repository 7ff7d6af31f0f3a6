#pragma once

#include <lacuna/core/matrix.h>

#include <ostream>
#include <string>

namespace lacuna {

/// Writes a float32 .npy matrix to a stream, a few rows at a time. The shape comes first in the
/// file; TableReader and MatrixReader know their rows before the first is read.
class NpyWriter {
 public:
  NpyWriter(std::ostream& out, Index rows, Index cols);

  void append(ConstMatrixView rows);
  /// Throws Error if rows are missing or the stream has failed.
  void finish();

 private:
  std::ostream* out_;
  Index rows_left_;
  Index cols_;
};

/// Writes a whole matrix through an AtomicFile.
void save_npy(const std::string& path, ConstMatrixView matrix);

}  // namespace lacuna
