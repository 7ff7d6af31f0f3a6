#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/io/file_limits.h>
#include <lacuna/io/input_file.h>

#include <fmt/core.h>
#include <zlib.h>

#include <algorithm>
#include <new>

namespace lacuna {
namespace {

class GzipStream final : public ByteStream {
 public:
  GzipStream(std::unique_ptr<ByteStream> compressed, std::string name)
      : compressed_(std::move(compressed)), name_(std::move(name)) {
    constexpr int kGzipWindow = 16 + MAX_WBITS;
    if (inflateInit2(&zlib_, kGzipWindow) != Z_OK) throw std::bad_alloc();
  }
  GzipStream(const GzipStream&) = delete;
  GzipStream& operator=(const GzipStream&) = delete;
  ~GzipStream() override { inflateEnd(&zlib_); }

  Index read(std::span<char> buffer) override {
    constexpr Index kLargestStep = 1 << 30;  // zlib counts in 32 bits
    Index done = 0;
    while (done < std::ssize(buffer) && has_input()) {
      const Index room = std::min(std::ssize(buffer) - done, kLargestStep);
      zlib_.next_out = reinterpret_cast<Bytef*>(buffer.data() + done);
      zlib_.avail_out = static_cast<uInt>(room);
      const int status = inflate(&zlib_, Z_NO_FLUSH);
      done += room - zlib_.avail_out;
      within_member_ = status != Z_STREAM_END;
      if (status == Z_STREAM_END) {
        inflateReset(&zlib_);
      } else if (status != Z_OK) {
        fail(fmt::format("the gzip data is damaged ({}); copy or download it again",
                         zlib_.msg != nullptr ? zlib_.msg : zError(status)));
      }
    }
    total_ += done;
    if (total_ > limits::kDecompressedBytes) {
      fail(fmt::format("it decompresses to more than the limit of {}; split it",
                       format_bytes(limits::kDecompressedBytes)));
    }
    return done;
  }

 private:
  bool has_input() {
    while (true) {
      // Tape and block tools pad a file with zeros after its last member.
      while (!within_member_ && zlib_.avail_in > 0 && *zlib_.next_in == 0) {
        ++zlib_.next_in;
        --zlib_.avail_in;
      }
      if (zlib_.avail_in > 0) return true;
      input_.clear();
      zlib_.avail_in = static_cast<uInt>(compressed_->append_to(input_, 1 << 16));
      zlib_.next_in = reinterpret_cast<Bytef*>(input_.data());
      if (!input_.empty()) continue;
      if (within_member_) fail("the gzip data is cut off; copy or download it again");
      return false;
    }
  }

  [[noreturn]] void fail(std::string_view problem) const {
    throw InputError(fmt::format("{}: {}", name_, problem));
  }

  std::unique_ptr<ByteStream> compressed_;
  std::string name_;
  std::string input_;
  z_stream zlib_{};
  bool within_member_ = true;
  Index total_ = 0;
};

}  // namespace

std::unique_ptr<ByteStream> gunzip(std::unique_ptr<ByteStream> compressed, std::string name) {
  return std::make_unique<GzipStream>(std::move(compressed), std::move(name));
}

}  // namespace lacuna
