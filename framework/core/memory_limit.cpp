#include <lacuna/core/error.h>
#include <lacuna/core/memory_limit.h>
#include <lacuna/core/text.h>

#include <fmt/core.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace lacuna {

double memory_limit_bytes() {
  double limit =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit process{};
    if (getrlimit(resource, &process) == 0 && process.rlim_cur != RLIM_INFINITY) {
      limit = std::min(limit, static_cast<double>(process.rlim_cur));
    }
  }
  for (const char* path :
       {"/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"}) {
    if (double group = 0; std::ifstream(path) >> group) limit = std::min(limit, group);
  }
  return limit;
}

void require_memory(double bytes, std::string_view what, std::string_view advice) {
  constexpr double kAlwaysFits = 1 << 20;  // spares small requests the system calls
  if (bytes <= kAlwaysFits) return;
  if (const double limit = memory_limit_bytes(); bytes > limit) {
    throw InputError(fmt::format("{} needs {} of memory, and this process may use {}; {}", what,
                                 format_bytes(bytes), format_bytes(limit), advice));
  }
}

}  // namespace lacuna
