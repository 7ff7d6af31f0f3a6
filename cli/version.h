#pragma once

#include <string>

namespace lacuna::cli {

/// What `--version` prints: the release, what computes, and which optional parts were built in.
std::string version_text();

}  // namespace lacuna::cli
