#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/io/descriptor.h>

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace lacuna {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

void Descriptor::write(std::string_view bytes, const std::string& path) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(number_, bytes.data(), bytes.size());
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) throw Error(system_failure("write", path));
    bytes.remove_prefix(written);
  }
}

std::string system_failure(std::string_view verb, const std::string& path) {
  const std::string cause = std::generic_category().message(errno);
  return fmt::format("cannot {} {}: {}", verb, printable(path), cause);
}

}  // namespace lacuna
