#pragma once

#include <lacuna/core/value.h>

#include <string>
#include <string_view>
#include <vector>

namespace lacuna {

/// Parses one YAML document. Throws InputError, with the line, for bad syntax, a repeated key, or
/// nesting and aliases beyond the limits.
Value parse_yaml(std::string_view text, Location::Source source = {"config", ""});

/// Reads a YAML file. Relative paths in it will start from its folder.
Value load_yaml(const std::string& path);

std::string to_yaml(const Value& value);

/// Splits `heads."my.head".weight` at the dots outside quotes.
std::vector<std::string> split_key_path(std::string_view path);

/// Sets the entry at a dotted path, making the maps on the way. A number selects a list's item,
/// and a plug-in written as a bare name becomes `{type: name}`.
void set_at_path(Value& root, std::string_view path, Value value);

/// Applies `key.path=value`, in which the value is YAML.
void apply_assignment(Value& root, std::string_view assignment);

}  // namespace lacuna
