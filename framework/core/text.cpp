#include <lacuna/core/text.h>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <numeric>
#include <vector>

namespace lacuna {
namespace {

constexpr std::size_t kLongestQuote = 80;

// Insertions, deletions, replacements and swaps of neighbours, ignoring case.
Index edit_distance(std::string_view a, std::string_view b) {
  const auto same = [](unsigned char x, unsigned char y) {
    return std::tolower(x) == std::tolower(y);
  };
  std::vector<Index> two_above(b.size() + 1);
  std::vector<Index> above(b.size() + 1);
  std::vector<Index> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (Index i = 1; i <= std::ssize(a); ++i) {
    two_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (Index j = 1; j <= std::ssize(b); ++j) {
      const Index replace = above[j - 1] + (same(a[i - 1], b[j - 1]) ? 0 : 1);
      row[j] = std::min({replace, above[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && same(a[i - 1], b[j - 2]) && same(a[i - 2], b[j - 1])) {
        row[j] = std::min(row[j], two_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

// Whether `brief` is the initials of `full`, as "lr" is of "learning_rate".
bool is_initials(std::string_view brief, std::string_view full) {
  std::string initials;
  for (std::size_t i = 0; i < full.size(); ++i) {
    if (i == 0 || full[i - 1] == '_') initials += full[i];
  }
  return initials.size() > 1 && initials == brief;
}

}  // namespace

std::optional<std::string> likely_meant(std::string_view word,
                                        std::span<const std::string> candidates) {
  word = word.substr(0, kLongestQuote);
  std::optional<std::string> best;
  const Index tolerance = std::max<Index>(1, (std::ssize(word) + 1) / 3);
  Index best_distance = tolerance + 1;
  for (const std::string& candidate : candidates) {
    const std::string_view other = std::string_view(candidate).substr(0, kLongestQuote);
    Index distance = edit_distance(word, other);
    const bool shares_start = std::min(word.size(), other.size()) >= 4 &&
                              (word.starts_with(other) || other.starts_with(word));
    if (shares_start || is_initials(other, word)) distance = std::min(distance, tolerance);
    if (distance < best_distance) {
      best_distance = distance;
      best = candidate;
    }
  }
  return best;
}

std::string suggest(std::string_view word, std::span<const std::string> candidates) {
  if (candidates.empty()) return "there is nothing to choose from";
  const std::string choices = candidates.size() == 1
                                  ? "only choice is " + printable(candidates.front())
                                  : "choices are " + list_in_words(candidates, 24);
  if (const auto meant = likely_meant(word, candidates)) {
    return fmt::format("did you mean {}? The {}", quote(*meant), choices);
  }
  return "the " + choices;
}

std::string list_in_words(std::span<const std::string> items, Index most) {
  const Index count = std::ssize(items);
  const Index shown = std::min(count, most);
  std::string text;
  for (Index i = 0; i < shown; ++i) {
    if (i > 0) text += i == count - 1 ? " and " : ", ";
    text += printable(items[i]);
  }
  if (shown < count) text += fmt::format(" and {} more", with_commas(count - shown));
  return text;
}

std::string count_of(Index count, std::string_view noun, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", noun);
  if (!plural.empty()) return fmt::format("{} {}", with_commas(count), plural);
  return fmt::format("{} {}s", with_commas(count), noun);
}

std::string with_commas(Index count) {
  std::string digits = std::to_string(count);
  const Index first_digit = count < 0 ? 1 : 0;
  for (Index at = std::ssize(digits) - 3; at > first_digit; at -= 3) digits.insert(at, ",");
  return digits;
}

std::string format_bytes(double bytes) {
  constexpr std::array kUnits{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.{}f} {}", bytes, unit == 0 ? 0 : 1, kUnits[unit]);
}

std::string printable(std::string_view text) {
  std::string safe;
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (letter == '\n') {
      safe += "\\n";
    } else if (code < 0x20 || code == 0x7f) {
      safe += fmt::format("\\x{:02x}", code);
    } else {
      safe += letter;
    }
  }
  return safe;
}

std::string quote(std::string_view text) {
  if (text.size() <= kLongestQuote) return fmt::format("'{}'", printable(text));
  std::size_t end = kLongestQuote;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xc0U) == 0x80) --end;  // UTF-8 tail
  return fmt::format("'{}...'", printable(text.substr(0, end)));
}

}  // namespace lacuna
