#pragma once

#include <lacuna/io/matrix/npy_header.h>
#include <lacuna/io/matrix/row_source.h>

#include <algorithm>

namespace lacuna::matrix_io {

/// The items of one array in the order in which they are stored, from a file or an archive.
class NpyStream {
 public:
  NpyStream(std::unique_ptr<ByteStream> bytes, Index file_bytes, std::string name);
  explicit NpyStream(const InputFile& input)
      : NpyStream(input.stream(), input.size(), input.name()) {}

  const NpyHeader& header() const { return header_; }
  const std::string& name() const { return name_; }

  /// The next `count` items as they are stored, valid until the next call.
  std::string_view read_stored(Index count);

  template <class T>
  void read(std::span<T> out) {
    for (std::size_t at = 0; at < out.size(); at += kItemsAtOnce) {
      const auto part = out.subspan(at, std::min(kItemsAtOnce, out.size() - at));
      decode_npy(header_, read_stored(std::ssize(part)).data(), part, name_);
    }
  }

  /// Passes over what is left, which lets an archive check its checksum.
  void finish();

  static constexpr std::size_t kItemsAtOnce = 1 << 15;

 private:
  std::unique_ptr<ByteStream> bytes_;
  std::string name_;
  NpyHeader header_;
  std::string buffer_;
};

/// The rows of a dense array. `file` is the .npy file that it is read from, if there is one.
std::unique_ptr<RowSource> open_dense(NpyStream array, const InputFile* file,
                                      const MatrixFormat& format);

}  // namespace lacuna::matrix_io
