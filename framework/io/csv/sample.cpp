#include <lacuna/io/csv/record.h>
#include <lacuna/io/csv/sample.h>
#include <lacuna/io/file_limits.h>
#include <lacuna/io/number.h>

#include <algorithm>
#include <map>
#include <span>

namespace lacuna::csv {
namespace {

constexpr Index kSampleRows = 400;
constexpr Index kSampleCells = 4 * limits::kTableColumns;
constexpr Index kMostTitles = 100;

bool spells_number(std::string_view cell) {
  return parse_number(cell, '.').has_value() || parse_number(cell, ',').has_value();
}

bool lists_years(const SampleRow& row) {
  std::string_view previous = "1799";
  for (const std::string_view cell : row.cells) {
    if (!spells_number(cell)) continue;
    const bool is_whole = cell.find_first_not_of("0123456789") == std::string_view::npos;
    if (!is_whole || cell.size() != 4 || cell <= previous || cell > "2100") return false;
    previous = cell;
  }
  return row.numbers > 1;
}

// Which fields hold text in any record of the given width.
std::vector<bool> fields_in_use(std::span<const SampleRow> rows, Index width) {
  std::vector<bool> used;
  for (const SampleRow& row : rows) {
    if (row.fields != width) continue;
    used.resize(std::max(used.size(), row.cells.size()));
    for (std::size_t i = 0; i < row.cells.size(); ++i) used[i] = used[i] || !row.cells[i].empty();
  }
  return used;
}

}  // namespace

Sample::Sample(std::string_view text, Index first_line, char delimiter, bool find_header)
    : text_(text), delimiter_(delimiter) {
  split(text, first_line);
  if (rows_.empty()) return;
  if (find_header) header_ = locate_header();
  width_ = data_rows() > 0 ? usual_width(header_ + 1, 1) : header().fields;
}

void Sample::split(std::string_view original, Index first_line) {
  std::vector<std::uint32_t> starts;
  SampleRow last{.next_line = first_line};
  for (Index cells = 0; last.next_offset < text_.size() && std::ssize(rows_) < kSampleRows &&
                        cells < kSampleCells;) {
    starts.clear();
    const Record record = split_record(text_, last.next_offset, delimiter_, starts);
    last = {.line = last.next_line,
            .next_line = last.next_line + record.lines,
            .offset = last.next_offset,
            .next_offset = record.next,
            .has_quote_fault = record.fault != QuoteFault::none,
            .starts_quoted = original[last.next_offset] == '"',
            .fields = record.fields};
    // One cell beyond the limit is enough to refuse the file.
    for (Index i = 0; i < std::min(record.fields, limits::kTableColumns + 1); ++i) {
      const std::string_view cell = field_at(text_.data(), starts.data(), i);
      if (cell.empty()) continue;
      last.cells.resize(i);
      last.cells.push_back(cell);
      ++last.filled;
      last.numbers += spells_number(cell) ? 1 : 0;
    }
    cells += std::ssize(last.cells);
    if (last.filled > 0) rows_.push_back(last);
  }
}

Index Sample::usual_width(Index first_row, Index least) const {
  std::map<Index, Index> counts;
  for (const SampleRow& row : std::span(rows_).subspan(first_row)) {
    if (row.fields >= least) ++counts[row.fields];
  }
  // A tie goes to the width of the header if that is known, and else to the widest.
  const auto rank = [&](const auto& entry) {
    return std::tuple(entry.second, first_row > 0 && entry.first == header().fields, entry.first);
  };
  return counts.empty() ? 1 : std::ranges::max_element(counts, {}, rank)->first;
}

Index Sample::locate_header() const {
  const Index width = usual_width(0, 2);
  const std::vector<bool> used = fields_in_use(rows_, width);
  const Index in_use = std::ranges::count(used, true);
  const auto names_all = [&](const SampleRow& row) {
    return row.filled + (row.cells.front().empty() ? 1 : 0) >= in_use;
  };
  const auto could_be_header = [&](Index index) {
    const SampleRow& row = rows_[index];
    const bool spans = row.fields >= std::ssize(used) && std::ssize(row.cells) <= width;
    return (spans && (2 * row.filled > in_use || names_all(row))) || lacks_only_row_names(index);
  };
  // A comment, or a title with gaps, may be as wide as the table. Then names follow, not values.
  const auto yields_to_next = [&](Index index) {
    if (index + 2 >= std::ssize(rows_)) return false;
    const SampleRow& row = rows_[index];
    const SampleRow& next = rows_[index + 1];
    return (row.cells.front().starts_with('#') || !names_all(row)) && next.numbers == 0 &&
           (names_all(next) || next.cells.front().starts_with('#')) &&
           std::any_of(rows_.begin() + index + 2, rows_.end(),
                       [](const SampleRow& later) { return later.numbers > 0; }) &&
           !lacks_only_row_names(index);
  };

  const Index candidates = std::min(std::ssize(rows_), kMostTitles + 1);
  for (Index index = 0; index < candidates; ++index) {
    if (!could_be_header(index) || yields_to_next(index)) continue;
    if (index == 0 || !looks_like_data(index)) return index;
    break;
  }
  // No line fits. Take the likeliest, so that the error is about the rows that differ from it.
  for (Index index = 0; index < candidates; ++index) {
    if (rows_[index].filled > 1) return index;
  }
  return 0;
}

// Names may be numbers, if they are years or if some word among them stands above a number.
bool Sample::looks_like_data(Index row) const {
  const SampleRow& first = rows_[row];
  if (first.numbers == 0 || lists_years(first)) return false;
  if (row + 1 == std::ssize(rows_)) return true;
  const SampleRow& second = rows_[row + 1];
  for (std::size_t i = 0; i < std::min(first.cells.size(), second.cells.size()); ++i) {
    if (!first.cells[i].empty() && !spells_number(first.cells[i]) &&
        spells_number(second.cells[i])) {
      return false;
    }
  }
  return true;
}

bool Sample::lacks_only_row_names(Index row) const {
  const auto below = std::span(rows_).subspan(row + 1);
  const SampleRow& names = rows_[row];
  return names.starts_quoted && names.filled == names.fields && names.fields > 1 &&
         !below.empty() &&
         std::ranges::all_of(below,
                             [&](const SampleRow& each) {
                               return each.starts_quoted && each.fields == names.fields + 1;
                             }) &&
         std::ranges::any_of(
             below, [](const SampleRow& each) { return std::ssize(each.cells) == each.fields; }) &&
         below.front().numbers > names.numbers;
}

Index Sample::misfits() const {
  const Index named = std::ssize(header().cells) + (has_row_names() ? 1 : 0);
  return std::count_if(rows_.begin() + header_, rows_.end(), [&](const SampleRow& row) {
    return row.has_quote_fault ||
           (&row != &header() && (row.fields < named || std::ssize(row.cells) > named));
  });
}

bool Sample::is_table() const {
  if (empty() || header().fields < 2) return false;
  return titles() == 0 || (2 * misfits() < data_rows() && !header_looks_like_data()) ||
         (data_rows() > 0 && misfits() == 0 && delimiter_ != ',');
}

double Sample::share_of_numbers() const {
  Index numbers = 0;
  Index filled = 0;
  for (const SampleRow& row : std::span(rows_).subspan(header_ + 1)) {
    numbers += row.numbers;
    filled += row.filled;
  }
  return filled == 0 ? 0 : static_cast<double>(numbers) / static_cast<double>(filled);
}

}  // namespace lacuna::csv
