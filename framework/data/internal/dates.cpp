#include <lacuna/data/internal/dates.h>
#include <lacuna/data/internal/words.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <ctime>
#include <span>
#include <vector>

namespace lacuna::data {
namespace {

// A run of digits or of letters.
struct DateToken {
  std::string_view text;
  char before = ' ';
  int number = -1;  // for letters, and digits beyond an int
};

std::vector<DateToken> date_tokens(std::string_view text) {
  std::vector<DateToken> tokens;
  for (std::size_t at = 0; at < text.size();) {
    const auto belongs = is_digit(text[at]) ? is_digit : is_letter;
    std::size_t end = at;
    while (end < text.size() && belongs(text[end])) ++end;
    DateToken token{text.substr(at, end - at), at > 0 ? text[at - 1] : ' '};
    std::from_chars(text.data() + at, text.data() + end, token.number);
    if (end > at && token.text != "T") tokens.push_back(token);
    at = std::max(end, at + 1);
  }
  return tokens;
}

int month_number(const DateToken& token) {
  constexpr std::array<std::string_view, 12> kMonths{
      "january", "february", "march",     "april",   "may",      "june",
      "july",    "august",   "september", "october", "november", "december"};
  const std::string name = lowercase(token.text);
  for (int month = 0; month < 12; ++month) {
    if (name.size() >= 3 && kMonths[month].starts_with(name)) return month + 1;
  }
  return token.number;
}

std::optional<double> midnight_of(int year, int month, int day) {
  if (year < 0 || month < 1 || month > 12 || day < 1 || day > 31) return std::nullopt;
  const auto date = std::chrono::year(year) / month / day;
  if (!date.ok()) return std::nullopt;
  return static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count()) * 86400;
}

// Hours, minutes, seconds, a fraction, AM or PM, and a zone: each if it is there.
std::optional<double> time_of_day(std::span<const DateToken> tokens) {
  std::size_t at = 0;
  const auto at_zone = [&] {
    return at > 0 && (tokens[at].before == '+' || tokens[at].before == '-');
  };
  const auto at_digits = [&] { return at < tokens.size() && is_digit(tokens[at].text.front()); };
  const auto take_word = [&](std::string_view word) {
    const bool found = at < tokens.size() && lowercase(tokens[at].text) == word;
    if (found) ++at;
    return found;
  };

  std::array<int, 3> clock{};
  for (; at < clock.size() && at_digits() && !at_zone(); ++at) clock[at] = tokens[at].number;
  if (std::ranges::min(clock) < 0 || clock[0] > 24 || clock[1] > 59 || clock[2] > 60) return {};
  double seconds = clock[1] * 60 + clock[2];
  if (at_digits() && !at_zone()) {
    double unit = 1;
    for (const char digit : tokens[at++].text) seconds += (digit - '0') * (unit /= 10);
  }
  if (take_word("am")) clock[0] %= 12;
  if (take_word("pm")) clock[0] = clock[0] % 12 + 12;
  if (!take_word("z") && !take_word("utc")) take_word("gmt");
  if (at_digits() && at_zone()) {
    const DateToken& zone = tokens[at++];
    double minutes = zone.text.size() == 4 ? zone.number / 100 * 60 + zone.number % 100  // NOLINT
                                           : zone.number * 60.0;
    if (at_digits()) minutes += tokens[at++].number;
    seconds += (zone.before == '+' ? -60 : 60) * minutes;
  }
  if (at < tokens.size()) return std::nullopt;
  return seconds + clock[0] * 3600;
}

}  // namespace

std::optional<double> parse_date(std::string_view text, DateOrder order) {
  std::vector<DateToken> tokens = date_tokens(text);
  if (tokens.size() == 2) {  // a month, which stands for its first day
    if (order == DateOrder::day_first) return std::nullopt;
    tokens.insert(tokens.begin() + (order == DateOrder::year_first ? 2 : 1), {"1", ' ', 1});
  }
  if (tokens.size() < 3) return std::nullopt;
  const DateToken& year = tokens[order == DateOrder::year_first ? 0 : 2];
  const DateToken& month = tokens[order == DateOrder::month_first ? 0 : 1];
  const DateToken& day = order == DateOrder::year_first  ? tokens[2]
                         : order == DateOrder::day_first ? tokens[0]
                                                         : tokens[1];
  if (year.text.size() != 4) return std::nullopt;
  const auto midnight = midnight_of(year.number, month_number(month), day.number);
  const auto time = time_of_day(std::span(tokens).subspan(3));
  if (!midnight || !time) return std::nullopt;
  return *midnight + *time;
}

std::optional<double> parse_date(const std::string& text, const std::string& format) {
  std::tm time{.tm_mday = 1, .tm_year = 100};  // without a year, 29 February should pass
  const char* end = strptime(text.c_str(), format.c_str(), &time);
  if (end != text.c_str() + text.size()) return std::nullopt;
  const auto midnight = midnight_of(time.tm_year + 1900, time.tm_mon + 1, time.tm_mday);
  if (!midnight) return std::nullopt;
  return *midnight + time.tm_hour * 3600 + time.tm_min * 60 + time.tm_sec -
         static_cast<double>(time.tm_gmtoff);
}

bool is_date(std::string_view text) {
  return parse_date(text, DateOrder::year_first) || parse_date(text, DateOrder::day_first) ||
         parse_date(text, DateOrder::month_first);
}

}  // namespace lacuna::data
