#include <lacuna/core/error.h>
#include <lacuna/io/directory_lock.h>

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>

namespace lacuna {

DirectoryLock::DirectoryLock(const std::string& directory)
    : directory_(open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {
  if (!directory_) throw InputError(system_failure("open the folder", directory));
  // Any other failure means a file system without locks, which should not stop a run.
  if (flock(directory_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    throw InputError(directory +
                     " is in use by another process; wait for it to end, or choose another folder");
  }
}

}  // namespace lacuna
