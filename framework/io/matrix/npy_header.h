#pragma once

#include <lacuna/io/input_file.h>

#include <vector>

namespace lacuna::matrix_io {

/// What a .npy file says of its array.
struct NpyHeader {
  char kind = 'f';  ///< NumPy's letter: b, i, u, f, or S and U for text.
  Index item_bytes = 4;
  bool is_swapped = false;  ///< In the other byte order than this machine's.
  bool is_fortran = false;
  std::vector<Index> shape;
  Index items = 0;
  Index data_offset = 0;

  bool is_text() const { return kind == 'S' || kind == 'U'; }
  bool is_integer() const { return kind == 'i' || kind == 'u'; }
};

/// Reads as far as the values, and refuses a header that a file of `file_bytes` does not bear out.
NpyHeader read_npy_header(ByteStream& stream, Index file_bytes, const std::string& name);

/// Converts stored numbers. Throws InputError for one that `T` (float, double or Index) cannot
/// hold.
template <class T>
void decode_npy(const NpyHeader& header, const char* bytes, std::span<T> out,
                const std::string& name);

/// The end of a message about pickled data in the file at `path`.
std::string advice_on_pickle(std::string_view path);

}  // namespace lacuna::matrix_io
