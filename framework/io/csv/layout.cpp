#include <lacuna/compute/executor.h>
#include <lacuna/core/text.h>
#include <lacuna/io/csv/layout.h>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <unordered_set>

namespace lacuna::csv {

namespace {

// The first cell of a row that is not empty.
std::string_view first_text(const Block& block, Index row) {
  for (Index field = 0; field < block.width; ++field) {
    if (const std::string_view text = block.field(row, field); !text.empty()) return text;
  }
  return {};
}

bool announces_totals(std::string_view text) {
  constexpr std::array kWords{"total", "totals", "grand total", "sum", "mean", "average"};
  std::string word(text.substr(0, std::min<std::size_t>(text.find(':'), 16)));
  for (char& c : word) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return std::ranges::find(kWords, word) != kWords.end();
}

// Two stray quotes in one column make a legal cell of all the rows between them.
bool holds_whole_rows(std::string_view cell, const Dialect& dialect) {
  const auto lines = std::max(std::ranges::count(cell, '\n'), std::ranges::count(cell, '\r'));
  return lines > 0 && dialect.width() > 2 &&
         std::ranges::count(cell, dialect.delimiter) == lines * (dialect.width() - 1);
}

}  // namespace

bool Layout::detected_commas() const {
  return has_weighed_decimals && std::ranges::any_of(columns, [](const Column& column) {
           return column.style.decimal == ',' && !column.style.is_text;
         });
}

Survey::Survey(const Dialect& dialect, TableFormat format)
    : dialect_(dialect), format_(std::move(format)) {
  for (Index field = 0; field < dialect.width(); ++field) {
    if (dialect.names[field].empty()) empty_fields_.push_back(field);
  }
}

void Survey::count(const Block& block) {
  rows_ += block.rows();
  if (block.trailing_blank_lines < block.rows()) trailing_blank_lines_ = 0;
  trailing_blank_lines_ += block.trailing_blank_lines;
  has_comma_in_cell_ = has_comma_in_cell_ || block.has_comma_in_cell;
  for (Index row = block.rows() - 1; row >= 0; --row) {
    const std::string_view text = first_text(block, row);
    if (text.empty()) continue;
    line_of_totals_ = announces_totals(text) ? block.first_line + block.lines[row] : 0;
    break;
  }
  for (Index row = 0; row < block.rows() && line_of_stray_quote_ == 0; ++row) {
    if (row + 1 < block.rows() && block.lines[row + 1] == block.lines[row] + 1) continue;
    for (Index field = 0; field < block.width; ++field) {
      if (holds_whole_rows(block.field(row, field), dialect_)) {
        line_of_stray_quote_ = block.first_line + block.lines[row];
      }
    }
  }
  std::erase_if(empty_fields_, [&](Index field) {
    for (Index row = 0; row < block.rows(); ++row) {
      if (!block.field(row, field).empty()) return true;
    }
    return false;
  });
}

void Survey::weigh_decimals(const Blocks& blocks, Executor& executor) {
  constexpr Index kFieldsInShard = 8;
  evidence_.resize(dialect_.width());
  executor.for_each(ceil_div(dialect_.width(), kFieldsInShard), [&](Index shard, Worker&) {
    const Index first = shard * kFieldsInShard;
    const Index end = std::min(first + kFieldsInShard, dialect_.width());
    std::vector<Index> open;
    for (const auto& block : blocks) {
      // Once a column has shown a decimal comma, only a point can change its reading.
      open.clear();
      for (Index field = first; field < end; ++field) {
        if (block->has_point || !evidence_[field].shows_decimal_comma()) open.push_back(field);
      }
      for (Index row = 0; row < block->rows(); ++row) {
        for (const Index field : open) {
          evidence_[field].add(block->field(row, field), block->first_line + block->lines[row]);
        }
      }
    }
  });
}

std::vector<NumberStyle> Survey::number_styles() const {
  if (!evidence_.empty()) return DecimalEvidence::settle(evidence_, format_.follows_decimal_commas);
  const NumberStyle style{.decimal = format_.decimal.value_or('.'),
                          .has_groups = format_.decimal.has_value()};
  std::vector<NumberStyle> styles(dialect_.width(), style);
  return styles;
}

Layout Survey::layout(const std::string& path, std::optional<Encoding> encoding) const {
  Layout result{.path = path, .key = format_.key, .has_weighed_decimals = !evidence_.empty()};
  const auto note = [&](std::string_view text) {
    result.notes.push_back(fmt::format("{}: {}", path, text));
  };
  if (dialect_.has_title) {
    note(fmt::format("skipped {} above the header", count_of(dialect_.header_line - 1, "line")));
  }
  if (encoding == Encoding::windows1252 && !format_.encoding) note("read as Windows-1252");
  if (line_of_totals_ > 0) {
    note(fmt::format(
        "line {} looks like a row of totals, but is read as data; remove it if it is one",
        line_of_totals_));
  }
  if (line_of_stray_quote_ > 0) {
    note(
        fmt::format("a quoted cell on line {} takes in what look like whole rows; if the quote is "
                    "stray, remove it",
                    line_of_stray_quote_));
  }

  const std::unordered_set<std::string_view> taken(dialect_.names.begin(), dialect_.names.end());
  std::vector<NumberStyle> styles = number_styles();
  for (Index field = 0; field < dialect_.width(); ++field) {
    if (std::ranges::binary_search(empty_fields_, field)) continue;
    std::string name = dialect_.names[field];
    // pandas writes "Unnamed: 0" for a nameless column that it has read.
    const bool is_unnamed = name.empty() || name.starts_with("Unnamed: ");
    if (name.empty()) {
      name = fmt::format("column_{}", field + 1);
      while (taken.contains(name)) name += '_';
    }
    result.columns.push_back({std::move(name), field, is_unnamed, std::move(styles[field])});
  }
  if (result.detected_commas()) note("read with decimal commas");
  return result;
}

}  // namespace lacuna::csv
