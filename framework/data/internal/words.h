#pragma once

#include <lacuna/data/dataset.h>

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lacuna::data {

/// These know ASCII alone, so that no locale can change how a file is read.
inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
inline bool is_letter(char letter) { return (letter | 0x20) >= 'a' && (letter | 0x20) <= 'z'; }
std::string lowercase(std::string_view text);
bool same_ignoring_case(std::string_view a, std::string_view b);

/// True, false, yes, no or an initial of one, in any case.
std::optional<bool> parse_truth(std::string_view text);

/// Notices a column whose letters are more than two truth values: F beside N, or T beside Y.
class TruthInitials {
 public:
  /// Takes a cell, and says whether it clashes with an earlier one.
  bool clash(std::string_view text);

 private:
  std::array<char, 2> initials_{};  // of false and of true
};

/// "7" for "7.0", which is what pandas makes of a whole number in a column with gaps.
std::string_view without_zero_fraction(std::string_view text);

/// Takes a leading <, <=, >, >=, = or ~ off a text, and says what it means.
std::optional<Censor> take_qualifier(std::string_view& text);
/// A text that is one of those alone.
std::optional<Censor> parse_qualifier(std::string_view text);

/// Whether `name` fits a pattern in which * is any text and ? any one byte.
bool matches_glob(std::string_view pattern, const std::string& name);
bool is_glob(std::string_view pattern);

/// Two names that differ only in case, spaces, the style of quotes and dashes, or a final point.
std::optional<std::pair<std::string, std::string>> find_look_alikes(
    const std::vector<std::string>& names);

/// Sorts by value if all are numbers, and else by bytes. Returns whether they were numbers.
bool sort_names(std::vector<std::string>& names);

}  // namespace lacuna::data
