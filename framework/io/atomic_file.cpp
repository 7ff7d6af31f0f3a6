#include <lacuna/core/error.h>
#include <lacuna/core/memory_limit.h>
#include <lacuna/io/atomic_file.h>
#include <lacuna/io/descriptor.h>
#include <lacuna/io/input_file.h>

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <optional>

namespace lacuna {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kUnfinishedSuffix = ".lacuna-partial";
constexpr std::size_t kWriteBufferBytes = 1 << 18;

// The file that a path leads to, or nothing if it leads through /proc as /dev/stdout does: such a
// link stands for an open file, which renaming would not reach.
std::optional<fs::path> replaceable_target(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code error;
  for (int hop = 0; hop < kMostLinks && fs::is_symlink(path, error); ++hop) {
    const fs::path folder = fs::canonical(fs::absolute(path).parent_path(), error);
    if (folder.string().starts_with("/proc/")) return std::nullopt;
    path = folder / fs::read_symlink(path, error);
  }
  if (fs::exists(path, error) && !fs::is_regular_file(path, error)) return std::nullopt;
  return fs::absolute(path);
}

[[noreturn]] void fail_to_create(const std::string& path) {
  const bool is_full = errno == ENOSPC || errno == EDQUOT;
  const std::string message = system_failure("write", path);
  if (is_full) throw Error(message);
  throw InputError(message);
}

}  // namespace

class AtomicFile::State final : public std::streambuf {
 public:
  explicit State(std::string path) : path_(std::move(path)) {
    if (path_.empty()) throw InputError("the path of a file to write is empty");
    if (const auto target = replaceable_target(path_)) {
      target_ = *target;
      create_temporary();
    } else {
      file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
      if (!file_) fail_to_create(path_);
    }
    stream_.exceptions(std::ios::badbit);  // passes on the Error of a failed write
  }
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() override {
    if (!temporary_.empty()) unlink(temporary_.c_str());
  }

  std::ostream& stream() { return stream_; }

  void write(std::string_view bytes) {
    if (buffer_.size() + bytes.size() <= kWriteBufferBytes) {
      buffer_ += bytes;
      return;
    }
    drain();
    send(bytes);
  }

  void commit() {
    drain();
    if (has_failed_) throw Error(fmt::format("cannot finish {}: a write to it failed", path_));
    if (temporary_.empty()) return;
    if (fsync(file_.get()) != 0 || rename(temporary_.c_str(), target_.c_str()) != 0) {
      has_failed_ = true;
      throw Error(system_failure("write", path_));
    }
    temporary_.clear();
    file_ = Descriptor();
    // Some file systems cannot sync a folder, and say so with EINVAL.
    const Descriptor folder(open(target_.parent_path().c_str(), O_RDONLY | O_CLOEXEC));
    if (folder && fsync(folder.get()) != 0 && errno != EINVAL) {
      throw Error(system_failure("sync the folder of", path_));
    }
  }

 protected:
  std::streamsize xsputn(const char* bytes, std::streamsize count) override {
    write({bytes, static_cast<std::size_t>(count)});
    return count;
  }
  int_type overflow(int_type byte) override {
    if (byte != traits_type::eof()) write(std::string(1, traits_type::to_char_type(byte)));
    return traits_type::not_eof(byte);
  }
  int sync() override {
    drain();
    return 0;
  }

 private:
  void create_temporary() {
    constexpr std::size_t kLongestStem = 180;  // leaves room within a name's 255 bytes
    const std::string stem = target_.filename().string().substr(0, kLongestStem);
    for (int attempt = 0; !file_; ++attempt) {
      const fs::path name = target_.parent_path() /
                            fmt::format(".{}.{}-{}{}", stem, getpid(), attempt, kUnfinishedSuffix);
      file_ = Descriptor(open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
      if (!file_ && errno != EEXIST) fail_to_create(path_);
      if (file_) temporary_ = name;
    }
    // A private file stays private when it is replaced.
    if (struct stat old{}; stat(target_.c_str(), &old) == 0)
      fchmod(file_.get(), old.st_mode & 0777);
  }

  void send(std::string_view bytes) {
    const bool had_failed = std::exchange(has_failed_, true);
    file_.write(bytes, path_);
    has_failed_ = had_failed;
  }
  void drain() {
    send(buffer_);
    buffer_.clear();
  }

  std::string path_;
  fs::path target_;
  fs::path temporary_;  // empty when writing directly, and once committed
  Descriptor file_;
  std::string buffer_;
  bool has_failed_ = false;
  std::ostream stream_{this};
};

AtomicFile::AtomicFile(const std::string& path) : state_(std::make_unique<State>(path)) {}
AtomicFile::AtomicFile(AtomicFile&&) noexcept = default;
AtomicFile& AtomicFile::operator=(AtomicFile&&) noexcept = default;
AtomicFile::~AtomicFile() = default;

void AtomicFile::write(std::string_view bytes) { state_->write(bytes); }
std::ostream& AtomicFile::stream() { return state_->stream(); }
void AtomicFile::commit() { state_->commit(); }

void write_file_atomically(const std::string& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

std::string read_file(const std::string& path) {
  const InputFile input = InputFile::open(path);
  require_memory(static_cast<double>(input.size()), path, "is it the right file?");
  return input.head(input.size());
}

bool is_unfinished_file(std::string_view name) {
  return name.starts_with('.') && name.ends_with(kUnfinishedSuffix);
}

void remove_unfinished_files(const std::string& directory) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory, ignored)) {
    if (is_unfinished_file(entry.path().filename().string())) fs::remove(entry.path(), ignored);
  }
}

}  // namespace lacuna
