#pragma once

#include <optional>
#include <string_view>

namespace lacuna {

/// Sets `value` to the number that the whole of `text` spells, correctly rounded, in any locale. A
/// leading plus, "inf" and "nan" are read; thousands separators are not.
bool parse_number(std::string_view text, char decimal, double& value);

/// Inline, because GCC passes an optional out of a call through memory, and stalls on it.
inline std::optional<double> parse_number(std::string_view text, char decimal = '.') {
  double value = 0;
  return parse_number(text, decimal, value) ? std::optional(value) : std::nullopt;
}

/// A number with thousands separators, as in "1,234.5" or, with a decimal comma, "1.234,5".
std::optional<double> parse_grouped_number(std::string_view text, char decimal);

}  // namespace lacuna
