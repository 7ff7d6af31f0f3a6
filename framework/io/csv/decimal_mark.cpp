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
  const auto found =
      std::find_if(cell.rbegin(), cell.rend(), [](char c) { return c == '.' || c == ','; });
  return found == cell.rend() ? std::string_view::npos : cell.rend() - found - 1;
}

char other_mark(char mark) { return mark == '.' ? ',' : '.'; }

}  // namespace

std::optional<double> NumberStyle::read(std::string_view cell) const {
  const auto number = parse_number(cell, decimal);
  return number || !has_groups ? number : parse_grouped_number(cell, decimal);
}

bool NumberStyle::is_in_doubt(std::string_view cell) const {
  if (doubt.empty() || last_mark(cell) == std::string_view::npos) return false;
  return parse_number(cell, '.') || parse_number(cell, ',') || parse_grouped_number(cell, '.') ||
         parse_grouped_number(cell, ',');
}

void DecimalEvidence::add(std::string_view cell, Index line) {
  if (cell.empty()) return;
  const auto note = [line](Index& first) {
    if (first == 0) first = line;
  };
  if (const std::size_t at = last_mark(cell); at != std::string_view::npos) {
    const char mark = cell[at];
    Sightings& seen = mark == '.' ? point_ : comma_;
    if (at + 4 == cell.size() && parse_grouped_number(cell, other_mark(mark))) {
      return note(seen.unclear);
    }
    if (parse_number(cell, mark)) return note(seen.as_decimal);
    if (parse_grouped_number(cell, mark)) {
      note(seen.after_groups);
      return note(seen.as_decimal);
    }
  } else if (parse_number(cell)) {
    return;
  }
  word_hashes_ |= std::uint64_t{1} << (XXH3_64bits(cell.data(), cell.size()) % 64);
}

bool DecimalEvidence::is_text() const {
  constexpr int kMostMarkers = 12;
  return std::popcount(word_hashes_) > kMostMarkers;
}

NumberStyle DecimalEvidence::style(bool file_uses_comma) const {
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
  if (other.unclear > 0 && !result.has_groups) {
    result.doubt = fmt::format("the {} on line {} may mark decimals or thousands",
                               uses_comma ? "point" : "comma", other.unclear);
  }
  return result;
}

std::vector<NumberStyle> DecimalEvidence::settle(std::span<const DecimalEvidence> columns) {
  const auto any_shows = [&](Sightings DecimalEvidence::*mark) {
    return std::ranges::any_of(columns, [&](const DecimalEvidence& column) {
      return (column.*mark).as_decimal > 0 && !column.is_text();
    });
  };
  const bool file_uses_comma =
      any_shows(&DecimalEvidence::comma_) && !any_shows(&DecimalEvidence::point_);
  std::vector<NumberStyle> styles;
  styles.reserve(columns.size());
  for (const DecimalEvidence& column : columns) styles.push_back(column.style(file_uses_comma));
  return styles;
}

}  // namespace lacuna::csv
