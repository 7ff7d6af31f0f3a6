#include <lacuna/data/internal/words.h>
#include <lacuna/io/number.h>

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>

namespace lacuna::data {
namespace {

char lower_letter(char letter) {
  return is_letter(letter) ? static_cast<char>(letter | 0x20) : letter;
}

std::optional<double> value_of_name(const std::string& name) {
  const auto number = parse_number(name, name.find(',') == std::string::npos ? '.' : ',');
  return number && std::isfinite(*number) ? number : std::nullopt;
}

std::string plainest_form(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kPlainer{
      {{" ", ""},
       {"\t", ""},
       {"\u00a0", ""},
       {"\u2018", "'"},
       {"\u2019", "'"},
       {"\u201c", "\""},
       {"\u201d", "\""},
       {"\u2013", "-"},
       {"\u2014", "-"}}};
  std::string plain = lowercase(name);
  for (const auto& [fancy, simple] : kPlainer) {
    for (auto at = plain.find(fancy); at != std::string::npos; at = plain.find(fancy, at))
      plain.replace(at, fancy.size(), simple);
  }
  if (plain.size() > 1 && plain.ends_with('.')) plain.pop_back();
  return plain;
}

}  // namespace

std::string lowercase(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), lower_letter);
  return lower;
}

bool same_ignoring_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lower_letter, lower_letter);
}

std::optional<bool> parse_truth(std::string_view text) {
  for (const std::string_view word : {"true", "yes", "t", "y"}) {
    if (same_ignoring_case(text, word)) return true;
  }
  for (const std::string_view word : {"false", "no", "f", "n"}) {
    if (same_ignoring_case(text, word)) return false;
  }
  return std::nullopt;
}

bool TruthInitials::clash(std::string_view text) {
  const auto truth = text.size() == 1 ? parse_truth(text) : std::nullopt;
  if (!truth) return false;
  char& initial = initials_[*truth ? 1 : 0];
  if (initial == 0) initial = lower_letter(text.front());
  return initial != lower_letter(text.front());
}

std::string_view without_zero_fraction(std::string_view text) {
  for (const std::string_view fraction : {".0", ",0", ".00", ",00"}) {
    if (!text.ends_with(fraction)) continue;
    const std::string_view whole = text.substr(0, text.size() - fraction.size());
    const std::string_view digits = whole.substr(whole.starts_with('-') ? 1 : 0);
    if (!digits.empty() && std::ranges::all_of(digits, is_digit)) return whole;
  }
  return text;
}

std::optional<Censor> take_qualifier(std::string_view& text) {
  using enum Censor;
  constexpr std::array<std::pair<std::string_view, Censor>, 11> kQualifiers{{{"<=", below},
                                                                             {"<<", below},
                                                                             {"<", below},
                                                                             {"\u2264", below},
                                                                             {">=", above},
                                                                             {">>", above},
                                                                             {">", above},
                                                                             {"\u2265", above},
                                                                             {"==", exact},
                                                                             {"=", exact},
                                                                             {"~", exact}}};
  for (const auto& [spelling, censor] : kQualifiers) {
    if (!text.starts_with(spelling)) continue;
    text.remove_prefix(std::min(text.find_first_not_of(' ', spelling.size()), text.size()));
    return censor;
  }
  return std::nullopt;
}

std::optional<Censor> parse_qualifier(std::string_view text) {
  if (text.starts_with('\'')) text.remove_prefix(1);  // ChEMBL writes '=' to keep it from Excel
  if (text.ends_with('\'')) text.remove_suffix(1);
  const auto censor = take_qualifier(text);
  return text.empty() ? censor : std::nullopt;
}

bool is_glob(std::string_view pattern) {
  return pattern.find_first_of("*?") != std::string_view::npos;
}

bool matches_glob(std::string_view pattern, const std::string& name) {
  std::string escaped;  // brackets in a column's name hold units, not sets of letters
  for (const char letter : pattern) {
    if (letter == '[' || letter == '\\') escaped += '\\';
    escaped += letter;
  }
  return fnmatch(escaped.c_str(), name.c_str(), 0) == 0;
}

std::optional<std::pair<std::string, std::string>> find_look_alikes(
    const std::vector<std::string>& names) {
  std::unordered_map<std::string, std::string_view> spellings;
  for (const std::string& name : names) {
    const auto [first, is_new] = spellings.emplace(plainest_form(name), name);
    if (!is_new) return std::pair(std::string(first->second), name);
  }
  return std::nullopt;
}

bool sort_names(std::vector<std::string>& names) {
  std::ranges::sort(names);
  const bool numbers =
      std::ranges::all_of(names, [](const auto& name) { return value_of_name(name).has_value(); });
  if (numbers) std::ranges::stable_sort(names, {}, value_of_name);
  return numbers;
}

}  // namespace lacuna::data
