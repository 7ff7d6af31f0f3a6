#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace lacuna::data {

enum class DateOrder : std::uint8_t { year_first, day_first, month_first };

/// The seconds since 1970 of a date with a four-digit year and any separators, which a time of day
/// and a zone offset may follow. The month may be an English name.
std::optional<double> parse_date(std::string_view text, DateOrder order);

/// The same for text in a `strptime` format.
std::optional<double> parse_date(const std::string& text, const std::string& format);

bool is_date(std::string_view text);

}  // namespace lacuna::data
