#pragma once

#include <memory>
#include <ostream>
#include <string>
#include <string_view>

namespace lacuna {

/// A file that appears whole or not at all, whenever the process or the machine stops.
///
/// Bytes go to a temporary file beside the target, and `commit` syncs and renames it. Without
/// `commit`, whatever was at the path stays as it was. A symbolic link is followed. A target that
/// cannot be replaced, such as /dev/stdout or a FIFO, is written directly.
class AtomicFile {
 public:
  /// Throws InputError if the path is a folder, or its folder is missing or not writable.
  explicit AtomicFile(const std::string& path);
  AtomicFile(AtomicFile&&) noexcept;
  AtomicFile& operator=(AtomicFile&&) noexcept;
  ~AtomicFile();

  /// Writing throws Error if it fails, as on a full disk, through `stream` too.
  void write(std::string_view bytes);
  std::ostream& stream();
  void commit();

 private:
  class State;
  std::unique_ptr<State> state_;
};

void write_file_atomically(const std::string& path, std::string_view bytes);

/// Throws InputError, naming the file, if it cannot be read.
std::string read_file(const std::string& path);

/// Removes the temporary files that killed writers left in a folder. Hold its DirectoryLock.
void remove_unfinished_files(const std::string& directory);

/// Whether a file's name is that of an AtomicFile's temporary.
bool is_unfinished_file(std::string_view name);

}  // namespace lacuna
