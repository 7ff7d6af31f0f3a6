#pragma once

#include <lacuna/core/value.h>

#include <string>
#include <string_view>

namespace lacuna {

/// Throws InputError, naming `source`, for text that is not JSON or nests too deeply.
Value parse_json(std::string_view text, const std::string& source);

/// One line if `indent` is 0.
std::string to_json(const Value& value, int indent = 0);

}  // namespace lacuna
