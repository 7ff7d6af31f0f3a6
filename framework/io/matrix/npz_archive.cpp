#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/io/file_limits.h>
#include <lacuna/io/matrix/npz_archive.h>

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>
#include <zip.h>

#include <algorithm>

namespace lacuna::matrix_io {
namespace {

constexpr std::string_view kNpySuffix = ".npy";

class MemberStream final : public ByteStream {
 public:
  MemberStream(std::shared_ptr<zip_t> archive, const std::string& member, std::string name)
      : archive_(std::move(archive)),
        file_(zip_fopen(archive_.get(), member.c_str(), 0), zip_fclose),
        name_(std::move(name)) {
    if (!file_) fail(zip_strerror(archive_.get()));
  }

  Index read(std::span<char> buffer) override {
    Index done = 0;
    while (done < std::ssize(buffer)) {
      const zip_int64_t count = zip_fread(file_.get(), buffer.data() + done, buffer.size() - done);
      if (count < 0) fail(zip_file_strerror(file_.get()));
      if (count == 0) break;
      done += count;
    }
    return done;
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(fmt::format("{}: the archive is damaged ({}); copy it again", name_, cause));
  }

  std::shared_ptr<zip_t> archive_;
  std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file_;
  std::string name_;
};

// Each way of opening takes over its source only if it succeeds.
zip_t* open_zip(const InputFile& input) {
  if (input.file() != nullptr) {
    const int copy = fcntl(input.file()->get(), F_DUPFD_CLOEXEC, 0);
    if (copy < 0) throw Error(system_failure("read", input.name()));
    lseek(copy, 0, SEEK_SET);
    zip_t* archive = zip_fdopen(copy, 0, nullptr);
    if (archive == nullptr) close(copy);
    return archive;
  }
  const std::string_view bytes = input.map().bytes;
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  zip_t* archive = zip_open_from_source(source, ZIP_RDONLY, nullptr);
  if (archive == nullptr) zip_source_free(source);
  return archive;
}

}  // namespace

NpzArchive::NpzArchive(const InputFile& input)
    : name_(input.name()), bytes_(input.size()), zip_(open_zip(input), zip_discard) {
  if (!zip_) input.fail("the .npz archive is damaged or cut off; copy it again");
  for (zip_int64_t i = 0; i < zip_get_num_entries(zip_.get(), 0); ++i) {
    const char* stored = zip_get_name(zip_.get(), i, 0);
    const std::string_view member = stored != nullptr ? stored : "";
    if (member.ends_with(".pkl")) {
      input.fail(
          "this is a PyTorch pickle, and reading one can run any code. If you trust it, "
          "convert it in Python: np.save('plain.npy', torch.load(path).numpy())");
    }
    if (member.ends_with(kNpySuffix)) {
      arrays_.emplace_back(member.substr(0, member.size() - kNpySuffix.size()));
    }
  }
}

bool NpzArchive::has(std::string_view array) const {
  return std::ranges::find(arrays_, array) != arrays_.end();
}

NpyStream NpzArchive::open(const std::string& array) const {
  const std::string member = array + std::string(kNpySuffix);
  const std::string name = fmt::format("{}[{}]", name_, printable(array));
  zip_stat_t status{};
  if (zip_stat(zip_.get(), member.c_str(), 0, &status) != 0) {
    throw InputError(fmt::format("{}: the archive lacks the array {}", name_, quote(array)));
  }
  // Deflate shrinks nothing further than this, so a larger claim is false.
  constexpr Index kBestRatio = 1032;
  const Index most = std::min(limits::kDecompressedBytes, bytes_ * kBestRatio);
  if (std::cmp_greater(status.size, most)) {
    throw InputError(
        fmt::format("{}: the array claims {} when decompressed, and the limit for this "
                    "archive is {}; is it damaged?",
                    name, format_bytes(static_cast<double>(status.size)),
                    format_bytes(static_cast<double>(most))));
  }
  return {std::make_unique<MemberStream>(zip_, member, name), static_cast<Index>(status.size),
          name};
}

NpyStream NpzArchive::open_only_array() const {
  if (arrays_.size() == 1) return open(arrays_.front());
  if (arrays_.empty()) throw InputError(name_ + ": this zip archive holds no NumPy array");
  std::vector<std::string> quoted;
  quoted.reserve(arrays_.size());
  for (const std::string& array : arrays_) quoted.push_back(quote(array));
  throw InputError(
      fmt::format("{0}: the archive holds the arrays {1}, and one is needed; save it "
                  "alone: np.save('one.npy', np.load('{0}')[{2}])",
                  name_, list_in_words(quoted), quoted.front()));
}

}  // namespace lacuna::matrix_io
