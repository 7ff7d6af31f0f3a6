#pragma once

#include <lacuna/core/index.h>
#include <lacuna/io/descriptor.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace lacuna {

/// Bytes that are read from first to last.
class ByteStream {
 public:
  ByteStream() = default;
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;
  virtual ~ByteStream() = default;

  /// Fills `buffer` unless the bytes end first, and returns how many it holds.
  virtual Index read(std::span<char> buffer) = 0;

  /// Adds up to `count` bytes to `bytes`, and returns how many.
  Index append_to(std::string& bytes, Index count);
};

/// Read-only bytes, and what keeps them alive.
struct Mapping {
  std::string_view bytes;
  std::shared_ptr<const void> owner;
};

/// A file, or bytes in memory, that can be read any number of times. Copies share the file.
class InputFile {
 public:
  /// A pipe is first copied to a temporary file. Throws InputError if the path cannot be read.
  static InputFile open(const std::string& path);
  /// Borrows `bytes`.
  InputFile(std::string_view bytes, std::string name);
  InputFile(Descriptor file, std::string name);

  const std::string& name() const { return name_; }
  Index size() const { return size_; }
  /// The open file, or nullptr for bytes in memory.
  const Descriptor* file() const { return file_.get(); }
  bool is_gzip() const { return head(2) == "\x1f\x8b"; }

  /// As ByteStream::read, from any place.
  Index read_at(Index offset, std::span<char> buffer) const;
  /// The first bytes, as they are stored.
  std::string head(Index count) const;
  /// The content from its start, decompressed if it is gzipped.
  std::unique_ptr<ByteStream> stream() const;
  /// The bytes as they are stored. Mapped pages do not count as allocated memory.
  Mapping map() const;

  /// Throws InputError: "{name}: {problem}".
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  std::string name_;
  std::shared_ptr<const Descriptor> file_;
  std::string_view memory_;
  Index size_ = 0;
};

/// A file with no name in $TMPDIR or /tmp, which is gone once it is closed and unmapped.
class ScratchFile {
 public:
  ScratchFile();

  void write(std::string_view bytes) const { file_.write(bytes, description_); }
  /// Ends the writing. Messages call the result `name`.
  InputFile finish(std::string name) && { return {std::move(file_), std::move(name)}; }

 private:
  Descriptor file_;
  std::string description_;
};

/// Copies the rest of a stream to a ScratchFile.
InputFile spool(ByteStream& stream, std::string name);

/// Decompresses gzip, whether one member or several joined.
std::unique_ptr<ByteStream> gunzip(std::unique_ptr<ByteStream> compressed, std::string name);

}  // namespace lacuna
