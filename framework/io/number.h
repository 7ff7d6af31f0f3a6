#pragma once

#include <optional>
#include <string_view>

namespace lacuna {

/// The number that the whole of `text` spells, correctly rounded, in any locale. A leading plus,
/// "inf" and "nan" are read; thousands separators are not.
std::optional<double> parse_number(std::string_view text, char decimal = '.');

/// A number with thousands separators, as in "1,234.5" or, with a decimal comma, "1.234,5".
std::optional<double> parse_grouped_number(std::string_view text, char decimal);

}  // namespace lacuna
