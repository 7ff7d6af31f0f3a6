#pragma once

#include <lacuna/io/descriptor.h>

#include <string>

namespace lacuna {

/// The sole use of a folder, for as long as this object lives. The lock is the kernel's and leaves
/// no file, so a process that is killed leaves nothing to clean up. On a network file system it may
/// hold within one machine only.
class DirectoryLock {
 public:
  /// The folder must exist. Throws InputError at once if someone else holds it.
  explicit DirectoryLock(const std::string& directory);

 private:
  Descriptor directory_;
};

}  // namespace lacuna
