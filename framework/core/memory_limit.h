#pragma once

#include <string_view>

namespace lacuna {

/// The most that this process can allocate: the least of the machine's memory, the control group's
/// limit and the process's own limits.
double memory_limit_bytes();

/// Throws InputError unless `bytes` can fit. Call it before allocating by a size from a user.
/// The message reads "{what} needs 3.2 TiB, ...; {advice}".
void require_memory(double bytes, std::string_view what, std::string_view advice);

}  // namespace lacuna
