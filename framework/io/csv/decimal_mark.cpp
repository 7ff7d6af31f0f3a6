#include <lacuna/io/csv/decimal_mark.h>
#include <lacuna/io/number.h>

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <bit>

namespace lacuna::csv {
namespace {

// The position of the last point or comma.
std::size_t last_mark(std::string_view cell) {
  for (std::size_t at = cell.size(); at-- > 0;) {
    if (cell[at] == '.' || cell[at] == ',') return at;
  }
  return std::string_view::npos;
}

char other_mark(char mark) { return mark == '.' ? ',' : '.'; }

// "−1 234,5" or "1'234.5" without its typesetting; nothing for a cell that has none.
std::optional<std::string> plain_spelling(std::string_view cell) {
  constexpr std::string_view kDigits = "0123456789";
  if (cell.empty() || cell.back() < '0' || cell.back() > '9') return std::nullopt;
  const std::size_t length = cell.size();
  const auto take = [&](std::string_view prefix) {
    const bool found = cell.starts_with(prefix);
    if (found) cell.remove_prefix(prefix.size());
    return found;
  };
  std::string plain = take("-") || take("\u2212") ? "-" : "";
  std::size_t digits = std::min(cell.find_first_not_of(kDigits), cell.size());
  if (digits == 0) return std::nullopt;
  const bool may_be_grouped = digits <= 3 && cell.front() != '0';
  while (true) {
    plain += cell.substr(0, digits);
    cell.remove_prefix(digits);
    if (!may_be_grouped ||
        !(take(" ") || take("\u00a0") || take("\u202f") || take("'") || take("\u2019"))) {
      break;
    }
    digits = std::min(cell.find_first_not_of(kDigits), cell.size());
    if (digits != 3) return std::nullopt;
  }
  if (plain.size() + cell.size() == length) return std::nullopt;
  return plain.append(cell);
}

}  // namespace

std::optional<double> NumberStyle::read(std::string_view cell) const {
  if (const auto number = parse_number(cell, decimal)) return number;
  if (const auto plain = plain_spelling(cell)) return read(*plain);
  return has_groups ? parse_grouped_number(cell, decimal) : std::nullopt;
}

bool NumberStyle::is_in_doubt(std::string_view cell) const {
  if (doubt.empty() || last_mark(cell) == std::string_view::npos) return false;
  if (const auto plain = plain_spelling(cell)) return is_in_doubt(*plain);
  return parse_number(cell, '.') || parse_number(cell, ',') || parse_grouped_number(cell, '.') ||
         parse_grouped_number(cell, ',');
}

// Spares most cells their parsing: they are digits, with at most a mark that is already settled.
bool DecimalEvidence::shows_nothing_new(std::string_view cell) const {
  const char mark = comma_.as_decimal > 0 ? ',' : '.';
  const bool is_settled = comma_.as_decimal > 0 || point_.as_decimal > 0;
  std::size_t digits = cell.starts_with('-') ? 1 : 0;
  std::size_t marks = 0;
  for (const char c : cell) {
    digits += static_cast<unsigned char>(c - '0') < 10 ? 1 : 0;
    marks += c == mark ? 1 : 0;
  }
  return digits == cell.size() || (is_settled && marks == 1 && digits + 1 == cell.size());
}

void DecimalEvidence::add(std::string_view cell, Index line) {
  if (shows_nothing_new(cell)) return;
  const auto note = [line](Index& first) {
    if (first == 0) first = line;
  };
  if (const std::size_t at = last_mark(cell); at != std::string_view::npos) {
    const char mark = cell[at];
    Sightings& seen = mark == '.' ? point_ : comma_;
    if (at + 4 == cell.size() && parse_grouped_number(cell, other_mark(mark))) {
      if (cell.find(mark) == at) return note(seen.unclear);
      Sightings& implied = mark == '.' ? comma_ : point_;  // 1,234,567 has one reading
      note(implied.after_groups);
      return note(implied.as_decimal);
    }
    if (parse_number(cell, mark)) return note(seen.as_decimal);
    if (parse_grouped_number(cell, mark)) {
      note(seen.after_groups);
      return note(seen.as_decimal);
    }
  } else if (parse_number(cell)) {
    return;
  }
  if (const auto plain = plain_spelling(cell)) return add(*plain, line);
  word_hashes_ |= std::uint64_t{1} << (XXH3_64bits(cell.data(), cell.size()) % 64);
}

bool DecimalEvidence::is_text() const {
  constexpr int kMostMarkers = 12;
  return std::popcount(word_hashes_) > kMostMarkers;
}

NumberStyle DecimalEvidence::style(bool file_uses_comma, bool file_has_comma) const {
  NumberStyle result{.is_text = is_text()};
  if (point_.as_decimal > 0 && comma_.as_decimal > 0) {
    result.doubt =
        fmt::format("the column has a decimal point on line {} and a decimal comma on line {}",
                    point_.as_decimal, comma_.as_decimal);
    return result;
  }
  const bool uses_comma = comma_.as_decimal > 0 || (point_.as_decimal == 0 && file_uses_comma);
  const Sightings& own = uses_comma ? comma_ : point_;
  const Sightings& other = uses_comma ? point_ : comma_;
  result.decimal = uses_comma ? ',' : '.';
  result.has_groups = own.after_groups > 0;
  const auto doubt = [&](char mark, Index line) {
    result.doubt = fmt::format("the {} on line {} may mark decimals or thousands",
                               mark == '.' ? "point" : "comma", line);
  };
  if (other.unclear > 0 && !result.has_groups) {
    doubt(other_mark(result.decimal), other.unclear);
  } else if (!uses_comma && file_has_comma && own.as_decimal == 0 && own.unclear > 0) {
    doubt('.', own.unclear);
  }
  return result;
}

bool DecimalEvidence::any_shows(std::span<const DecimalEvidence> columns,
                                Sightings DecimalEvidence::*mark) {
  return std::ranges::any_of(columns, [&](const DecimalEvidence& column) {
    return (column.*mark).as_decimal > 0 && !column.is_text();
  });
}

bool DecimalEvidence::show_only_commas(std::span<const DecimalEvidence> columns) {
  return any_shows(columns, &DecimalEvidence::comma_) &&
         !any_shows(columns, &DecimalEvidence::point_);
}

std::vector<NumberStyle> DecimalEvidence::settle(std::span<const DecimalEvidence> columns,
                                                 bool follows_commas) {
  const bool file_uses_comma =
      follows_commas ? !any_shows(columns, &DecimalEvidence::point_) : show_only_commas(columns);
  const bool file_has_comma = any_shows(columns, &DecimalEvidence::comma_);
  std::vector<NumberStyle> styles;
  styles.reserve(columns.size());
  for (const DecimalEvidence& column : columns)
    styles.push_back(column.style(file_uses_comma, file_has_comma));
  return styles;
}

}  // namespace lacuna::csv
