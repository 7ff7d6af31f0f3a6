#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/io/csv/layout.h>
#include <lacuna/io/number.h>
#include <lacuna/io/table.h>

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace lacuna {
namespace {

// `layout` with its columns in the order of `names`.
csv::Layout reordered(const csv::Layout& layout, const std::vector<std::string>& names,
                      const std::string& first_path) {
  std::unordered_map<std::string_view, const csv::Layout::Column*> unmatched;
  for (const auto& column : layout.columns) unmatched[column.name] = &column;
  const auto fail = [](const std::string& lacking, std::string_view name,
                       const std::string& having) {
    throw InputError(fmt::format(
        "{}: there is no column {}, which {} has; the files of one table need the same columns",
        lacking, quote(name), having));
  };
  csv::Layout result{.path = layout.path,
                     .key = layout.key,
                     .notes = layout.notes,
                     .has_weighed_decimals = layout.has_weighed_decimals};
  for (const std::string& name : names) {
    const auto match = unmatched.extract(name);
    if (!match) fail(layout.path, name, first_path);
    result.columns.push_back(*match.mapped());
  }
  for (const auto& column : layout.columns) {
    if (unmatched.contains(column.name)) fail(first_path, column.name, layout.path);
  }
  return result;
}

}  // namespace

std::optional<Index> Table::find(std::string_view name) const {
  const auto found = std::ranges::find(names_, name);
  if (found == names_.end()) return std::nullopt;
  return found - names_.begin();
}

bool Table::is_unnamed(Index col) const { return layouts_.front()->columns[col].is_unnamed; }

std::string_view Table::cell(Index row, Index col) const {
  const Row& found = rows_[row];
  return csv::field_at(found.text, found.starts, found.layout->columns[col].field);
}

bool Table::read_number(Index row, Index col, Doubt doubt, double& value) const {
  const Row& found = rows_[row];
  const csv::Layout::Column& column = found.layout->columns[col];
  const std::string_view text = csv::untrimmed_field_at(found.text, found.starts, column.field);
  if (text.empty()) return false;
  return (column.style.doubt.empty() && parse_number(text, column.style.decimal, value)) ||
         read_unusual_number(row, col, doubt, value);
}

bool Table::read_unusual_number(Index row, Index col, Doubt doubt, double& value) const {
  const std::string_view text = cell(row, col);
  const csv::Layout& layout = *rows_[row].layout;
  const csv::NumberStyle& style = layout.columns[col].style;
  if (!style.is_in_doubt(text)) {
    const auto number = style.read(text);
    value = number.value_or(0);
    return number.has_value();
  }
  if (doubt == Doubt::skip || style.is_text) return false;
  throw InputError(
      fmt::format(R"({}: the number {} is ambiguous: {}; set {}.decimal to point or comma)",
                  where(row, col), quote(text), style.doubt, layout.key));
}

bool Table::is_empty_row(Index row) const {
  for (Index col = 0; col < cols(); ++col) {
    if (!cell(row, col).empty()) return false;
  }
  return true;
}

const std::string& Table::path() const {
  static const std::string no_path;
  return layouts_.empty() ? no_path : layouts_.front()->path;
}

const std::string& Table::path(Index row) const { return rows_[row].layout->path; }

std::string Table::where(Index row) const { return fmt::format("{}:{}", path(row), line(row)); }

std::string Table::where(Index row, Index col) const {
  return fmt::format("{}: column {}", where(row), quote(names_[col]));
}

std::vector<std::string> Table::notes() const {
  std::vector<std::string> all;
  for (const auto& layout : layouts_)
    all.insert(all.end(), layout->notes.begin(), layout->notes.end());
  return all;
}

void Table::settle_decimals_by(std::span<const Index> rows) {
  if (std::ranges::none_of(layouts_, &csv::Layout::has_weighed_decimals)) return;
  std::unordered_map<const csv::Layout*, std::vector<csv::DecimalEvidence>> evidence;
  for (const auto& layout : layouts_) evidence[layout.get()].resize(cols());
  for (const Index row : rows) {
    std::vector<csv::DecimalEvidence>& file = evidence[rows_[row].layout];
    for (Index col = 0; col < cols(); ++col) file[col].add(cell(row, col), line(row));
  }
  const bool follows_commas = std::ranges::any_of(evidence, [](const auto& file) {
    return csv::DecimalEvidence::show_only_commas(file.second);
  });
  const auto old_layouts = layouts_;  // so that no new one takes an old one's address
  std::unordered_map<const csv::Layout*, const csv::Layout*> replacement;
  for (auto& layout : layouts_) {
    auto settled = std::make_shared<csv::Layout>(*layout);
    const auto styles = csv::DecimalEvidence::settle(evidence[layout.get()], follows_commas);
    for (Index col = 0; col < cols(); ++col) settled->columns[col].style = styles[col];
    replacement[layout.get()] = settled.get();
    layout = std::move(settled);
  }
  for (Row& row : rows_) row.layout = replacement[row.layout];
}

void Table::settle_decimals_together() {
  if (layouts_.size() < 2 || !detected_decimal_commas()) return;
  std::vector<Index> all(rows());
  std::iota(all.begin(), all.end(), 0);
  settle_decimals_by(all);
}

bool Table::detected_decimal_commas() const {
  return std::ranges::any_of(layouts_, &csv::Layout::detected_commas);
}

void Table::append(const Table& other) {
  if (layouts_.empty()) {
    *this = other;
    return;
  }
  Table added = other;  // which may be this table
  std::unordered_map<const csv::Layout*, const csv::Layout*> replacement;
  for (auto& layout : added.layouts_) {
    auto matched = std::make_shared<const csv::Layout>(reordered(*layout, names_, path()));
    replacement[layout.get()] = matched.get();
    layout = std::move(matched);
  }
  for (Row& row : added.rows_) row.layout = replacement[row.layout];
  rows_.insert(rows_.end(), added.rows_.begin(), added.rows_.end());
  layouts_.insert(layouts_.end(), added.layouts_.begin(), added.layouts_.end());
  blocks_.insert(blocks_.end(), added.blocks_.begin(), added.blocks_.end());
}

}  // namespace lacuna
