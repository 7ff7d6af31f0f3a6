#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/io/input_file.h>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

namespace lacuna {
namespace {

// Calls `read_some(rest, done)` until the buffer is full or it returns 0.
template <class ReadSome>
Index read_fully(std::span<char> buffer, const std::string& name, ReadSome read_some) {
  Index done = 0;
  while (done < std::ssize(buffer)) {
    const ssize_t count = read_some(buffer.subspan(done), done);
    if (count == 0) break;
    if (count > 0) {
      done += count;
    } else if (errno != EINTR) {
      throw Error(system_failure("read", name));
    }
  }
  return done;
}

class PipeStream final : public ByteStream {
 public:
  PipeStream(Descriptor pipe, std::string name) : pipe_(std::move(pipe)), name_(std::move(name)) {}

  Index read(std::span<char> buffer) override {
    return read_fully(buffer, name_, [&](std::span<char> rest, Index) {
      return ::read(pipe_.get(), rest.data(), rest.size());
    });
  }

 private:
  Descriptor pipe_;
  std::string name_;
};

class StoredStream final : public ByteStream {
 public:
  explicit StoredStream(InputFile input) : input_(std::move(input)) {}

  Index read(std::span<char> buffer) override {
    const Index count = input_.read_at(offset_, buffer);
    offset_ += count;
    return count;
  }

 private:
  InputFile input_;
  Index offset_ = 0;
};

}  // namespace

Index ByteStream::append_to(std::string& bytes, Index count) {
  // Small first steps keep a small file from paying for a large buffer.
  const Index start = std::ssize(bytes);
  for (Index step = 4096, done = 0; done < count; step *= 16) {
    const Index wanted = std::min(step, count - done);
    bytes.resize(start + done + wanted);
    const Index got = read(std::span(bytes).subspan(start + done));
    done += got;
    bytes.resize(start + done);
    if (got < wanted) break;
  }
  return std::ssize(bytes) - start;
}

InputFile InputFile::open(const std::string& path) {
  Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0) throw InputError(system_failure("open", path));
  if (S_ISREG(status.st_mode)) return {std::move(file), path};
  if (S_ISDIR(status.st_mode)) throw InputError(path + ": this is a folder; name a file");
  if (!S_ISFIFO(status.st_mode) && isatty(file.get()) == 0) {
    throw InputError(path + ": this is a device; name a file or a pipe");
  }
  PipeStream pipe(std::move(file), path);
  return spool(pipe, path);
}

InputFile::InputFile(std::string_view bytes, std::string name)
    : name_(std::move(name)), memory_(bytes), size_(std::ssize(bytes)) {}

InputFile::InputFile(Descriptor file, std::string name)
    : name_(std::move(name)),
      file_(std::make_shared<Descriptor>(std::move(file))),
      size_(lseek(file_->get(), 0, SEEK_END)) {
  if (size_ < 0) throw InputError(system_failure("read", name_));
}

Index InputFile::read_at(Index offset, std::span<char> buffer) const {
  if (offset >= size_) return 0;
  buffer = buffer.first(std::min(std::ssize(buffer), size_ - offset));
  if (!file_) return static_cast<Index>(memory_.copy(buffer.data(), buffer.size(), offset));
  const Index count = read_fully(buffer, name_, [&](std::span<char> rest, Index done) {
    return pread(file_->get(), rest.data(), rest.size(), offset + done);
  });
  if (count < std::ssize(buffer)) fail("the file shrank while it was being read");
  return count;
}

std::string InputFile::head(Index count) const {
  std::string bytes(std::min(count, size_), '\0');
  read_at(0, bytes);
  return bytes;
}

std::unique_ptr<ByteStream> InputFile::stream() const {
  auto stored = std::make_unique<StoredStream>(*this);
  if (is_gzip()) return gunzip(std::move(stored), name_);
  return stored;
}

Mapping InputFile::map() const {
  if (!file_ || size_ == 0) return {memory_, nullptr};
  void* start = mmap(nullptr, size_, PROT_READ, MAP_SHARED, file_->get(), 0);
  if (start == MAP_FAILED) {
    throw InputError(system_failure(
        fmt::format("map the {} of", format_bytes(static_cast<double>(size_))), name_));
  }
  return {{static_cast<const char*>(start), static_cast<std::size_t>(size_)},
          std::shared_ptr<void>(start, [size = size_](void* mapped) { munmap(mapped, size); })};
}

void InputFile::fail(std::string_view problem) const {
  throw InputError(fmt::format("{}: {}", name_, problem));
}

ScratchFile::ScratchFile() {
  const char* stated = secure_getenv("TMPDIR");
  const std::string folder = stated != nullptr && *stated != '\0' ? stated : "/tmp";
  description_ = fmt::format("a temporary file in {} (TMPDIR chooses the folder)", folder);
  std::string path = folder + "/lacuna-XXXXXX";
  file_ = Descriptor(mkostemp(path.data(), O_CLOEXEC));
  if (!file_) throw Error(system_failure("create", description_));
  unlink(path.c_str());
}

InputFile spool(ByteStream& stream, std::string name) {
  ScratchFile scratch;
  for (std::string piece; stream.append_to(piece, 1 << 20) > 0; piece.clear()) scratch.write(piece);
  return std::move(scratch).finish(std::move(name));
}

}  // namespace lacuna
