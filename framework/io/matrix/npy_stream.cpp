#include <lacuna/core/error.h>
#include <lacuna/io/matrix/npy_stream.h>

namespace lacuna::matrix_io {

NpyStream::NpyStream(std::unique_ptr<ByteStream> bytes, Index file_bytes, std::string name)
    : bytes_(std::move(bytes)),
      name_(std::move(name)),
      header_(read_npy_header(*bytes_, file_bytes, name_)) {
  // The only text of use is the name of a sparse layout.
  if (header_.is_text() && (header_.items != 1 || header_.item_bytes > 64)) {
    throw InputError(name_ + ": the array holds text; save numbers, or use a CSV table");
  }
}

std::string_view NpyStream::read_stored(Index count) {
  buffer_.resize(count * header_.item_bytes);
  if (bytes_->read(buffer_) < std::ssize(buffer_))
    throw InputError(name_ + ": the array is cut off");
  return buffer_;
}

void NpyStream::finish() {
  for (buffer_.clear(); bytes_->append_to(buffer_, kItemsAtOnce) > 0;) buffer_.clear();
}

}  // namespace lacuna::matrix_io
