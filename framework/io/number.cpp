#include <lacuna/io/number.h>

#include <fast_float/fast_float.h>

#include <algorithm>
#include <string>

namespace lacuna {

bool parse_number(std::string_view text, char decimal, double& value) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  if (text.empty()) return false;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = fast_float::from_chars_advanced(
      text.data(), end, value,
      fast_float::parse_options(fast_float::chars_format::general, decimal));
  // Out of range still gives the nearest value: zero or infinity.
  return stop == end && error != std::errc::invalid_argument;
}

std::optional<double> parse_grouped_number(std::string_view text, char decimal) {
  const char separator = decimal == '.' ? ',' : '.';
  const auto all_digits = [](std::string_view part) {
    return std::ranges::all_of(part, [](char c) { return c >= '0' && c <= '9'; });
  };
  const std::size_t sign = text.starts_with('-') || text.starts_with('+') ? 1 : 0;
  std::size_t at = text.find(separator);
  if (at == std::string_view::npos || at == sign || at > sign + 3 || text[sign] == '0' ||
      !all_digits(text.substr(sign, at - sign))) {
    return std::nullopt;
  }
  std::string plain(text.substr(0, at));
  for (; at < text.size() && text[at] == separator; at += 4) {
    const std::string_view group = text.substr(at + 1, 3);
    if (group.size() < 3 || !all_digits(group)) return std::nullopt;
    plain += group;
  }
  if (at < text.size() && text[at] != decimal) return std::nullopt;
  return parse_number(plain.append(text.substr(at)), decimal);
}

}  // namespace lacuna
