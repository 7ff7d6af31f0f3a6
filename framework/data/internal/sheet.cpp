#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/data/internal/sheet.h>
#include <lacuna/data/internal/words.h>
#include <lacuna/io/number.h>

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <limits>

namespace lacuna::data {
namespace {

// Not "None" or "-", which are classes too often.
constexpr std::array kUsualMarkers{"NA",   "N/A",  "NaN", "null", "?",   "#N/A",   "#NA",
                                   "<NA>", "n.a.", "NaT", "-NaN", "\\N", "#NULL!", "#N/A N/A"};

}  // namespace

void Sheet::Markers::add(const std::string& marker) {
  auto number = parse_number(marker);
  if (!number) number = parse_number(marker, ',');
  if (number && !std::isnan(*number)) numbers.emplace_back(*number, marker);
  words.push_back(marker);
  may_end_in_digit |= !numbers.empty() || (!marker.empty() && is_digit(marker.back()));
}

Sheet::Sheet(std::shared_ptr<const Table> table, const Value& missing,
             std::optional<char> stated_decimal)
    : table_(std::move(table)),
      stated_decimal_(stated_decimal),
      markers_(1),
      markers_of_column_(table_->cols()) {
  for (const std::string& name : table_->names()) columns_.emplace(name, std::ssize(columns_));
  for (const char* marker : kUsualMarkers) markers_.front().add(marker);
  if (missing.is_null()) return;
  for (const std::string& marker : missing.at("add").texts()) markers_.front().add(marker);

  const Value& own = missing.at("columns");
  for (const std::string& pattern : own.keys()) {
    markers_.emplace_back();
    for (const std::string& marker : own.at(pattern).texts()) markers_.back().add(marker);
    for (Index col = 0; col < table_->cols(); ++col) {
      const std::string& name = table_->names()[col];
      if (name == pattern || (own.find(name) == nullptr && matches_glob(pattern, name))) {
        markers_of_column_[col] = markers_.size() - 1;
      }
    }
  }
}

void Sheet::settle_decimals_by(std::span<const Index> rows) {
  auto settled = std::make_shared<Table>(*table_);
  settled->settle_decimals_by(rows);
  table_ = std::move(settled);
}

std::optional<Index> Sheet::find(std::string_view name) const {
  const auto found = columns_.find(name);
  if (found == columns_.end()) return std::nullopt;
  return found->second;
}

Index Sheet::column(const std::string& name, const std::string& where) const {
  if (const auto col = find(name)) return *col;
  throw InputError(fmt::format("{}{}{} has no column {}; {}", where, where.empty() ? "" : ": ",
                               table_->path(), quote(name), suggest(name, table_->names())));
}

std::vector<Index> Sheet::columns(std::span<const std::string> names,
                                  const std::string& where) const {
  std::vector<Index> cols;
  for (const std::string& name : names) cols.push_back(column(name, where));
  return cols;
}

std::vector<Index> Sheet::matching(const std::string& pattern, const std::string& where) const {
  if (!is_glob(pattern) || find(pattern)) return {column(pattern, where)};
  std::vector<Index> cols;
  for (Index col = 0; col < table_->cols(); ++col) {
    if (!table_->is_unnamed(col) && matches_glob(pattern, table_->names()[col]))
      cols.push_back(col);
  }
  if (cols.empty()) {
    throw InputError(fmt::format("{}: no column of {} matches {}; {}", where, table_->path(),
                                 quote(pattern), suggest(pattern, table_->names())));
  }
  return cols;
}

const std::string* Sheet::marker(Index row, Index col) const {
  const Markers& markers = markers_[markers_of_column_[col]];
  const std::string_view text = table_->cell(row, col);
  if (text.empty()) return &markers.words.front();
  if (is_digit(text.back()) && !markers.may_end_in_digit) return nullptr;
  for (const std::string& word : markers.words) {
    if (word.size() == text.size() && same_ignoring_case(word, text)) return &word;
  }
  if (markers.numbers.empty()) return nullptr;
  const auto number = table_->number_if_clear(row, col);
  for (const auto& [value, spelling] : markers.numbers) {
    if (number == value) return &spelling;
  }
  return nullptr;
}

double Sheet::number(Index row, Index col, std::string_view advice) const {
  const auto number = table_->number(row, col);
  if (!number) reject(row, col, "a number", advice);
  if (!std::isfinite(*number)) reject(row, col, "a finite number");
  if (std::abs(*number) > std::numeric_limits<float>::max()) {
    reject(row, col, "a number that fits in float32");
  }
  return *number;
}

std::string Sheet::key(Index row, std::span<const Index> cols) const {
  std::string joined;
  for (const Index col : cols) {
    if (is_missing(row, col)) return "";
    if (!joined.empty()) joined += '\t';
    joined += without_zero_fraction(table_->cell(row, col));
  }
  return joined;
}

void Sheet::fail(Index row, Index col, std::string_view problem) const {
  throw InputError(fmt::format("{}: {}", table_->where(row, col), problem));
}

void Sheet::reject(Index row, Index col, std::string_view expected, std::string_view advice) const {
  fail(row, col,
       fmt::format("expected {}, found {}; if that means missing, add it to `data.missing.add`{}{}",
                   expected, quote(table_->cell(row, col)), advice.empty() ? "" : "; ", advice));
}

}  // namespace lacuna::data
