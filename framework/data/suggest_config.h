#pragma once

#include <span>
#include <string>

namespace lacuna {

class Executor;

/// A commented YAML config that trains on the table at `path`, with the columns that `targets`
/// name or match as its tasks.
std::string suggest_config(const std::string& path, std::span<const std::string> targets,
                           Executor& executor);

}  // namespace lacuna
