#pragma once

#include <lacuna/core/value.h>

#include <span>
#include <string>

namespace lacuna {

class Executor;

/// A commented YAML config that trains on the table at `path`, with the columns that `targets`
/// name or match as its tasks. `settings` is as in Input.
std::string suggest_config(const std::string& path, std::span<const std::string> targets,
                           Executor& executor, const Value& settings = {});

}  // namespace lacuna
