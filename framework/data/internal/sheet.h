#pragma once

#include <lacuna/core/value.h>
#include <lacuna/io/table.h>

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace lacuna::data {

/// A table together with what counts as missing in each of its columns.
class Sheet {
 public:
  /// `missing` is `data.missing` as DataConfig holds it.
  Sheet(std::shared_ptr<const Table> table, const Value& missing,
        std::optional<char> stated_decimal = {});

  const Table& table() const { return *table_; }
  Index rows() const { return table_->rows(); }
  std::optional<char> stated_decimal() const { return stated_decimal_; }

  /// See Table::settle_decimals_by. Others who share the table are not affected.
  void settle_decimals_by(std::span<const Index> rows);

  /// As Table::find, but quick among thousands of columns.
  std::optional<Index> find(std::string_view name) const;
  /// The column of that name. Otherwise throws, starting with `where` if it is not empty.
  Index column(const std::string& name, const std::string& where = {}) const;
  std::vector<Index> columns(std::span<const std::string> names,
                             const std::string& where = {}) const;
  /// The column called `pattern`, or else all that it matches as a glob. Throws if there are none.
  std::vector<Index> matching(const std::string& pattern, const std::string& where) const;

  /// The marker that makes a cell missing, or nullptr. A blank is always missing.
  const std::string* marker(Index row, Index col) const;
  bool is_missing(Index row, Index col) const { return marker(row, col) != nullptr; }

  /// A cell that is not missing, as a number that float32 can hold. A word is refused with
  /// `advice`, beside the advice to make it a marker.
  double number(Index row, Index col, std::string_view advice = {}) const;
  /// The cells of some columns as one text, by which rows are matched. Empty if one is missing.
  std::string key(Index row, std::span<const Index> cols) const;

  /// Throws "FILE:LINE: column 'NAME': PROBLEM".
  [[noreturn]] void fail(Index row, Index col, std::string_view problem) const;
  /// Throws that a cell is not what was `expected`, and how to make it count as missing.
  [[noreturn]] void reject(Index row, Index col, std::string_view expected,
                           std::string_view advice = {}) const;

 private:
  struct Markers {
    std::vector<std::string> words{""};
    std::vector<std::pair<double, std::string>> numbers;
    bool may_end_in_digit = false;

    void add(const std::string& marker);
  };

  std::shared_ptr<const Table> table_;
  std::optional<char> stated_decimal_;
  std::map<std::string, Index, std::less<>> columns_;
  std::vector<Markers> markers_;  // the general ones, and then the columns' own
  std::vector<std::size_t> markers_of_column_;
};

/// A row that has no counterpart in a table or matrix.
inline constexpr Index kNoRow = -1;

/// Some rows of a sheet, in the order of a Dataset. In a kNoRow every cell is missing.
struct Frame {
  const Sheet& sheet;
  std::span<const Index> rows;

  Index size() const { return std::ssize(rows); }
  bool is_missing(Index at, Index col) const {
    return rows[at] == kNoRow || sheet.is_missing(rows[at], col);
  }
  /// Empty for a missing cell.
  std::string_view text(Index at, Index col) const {
    return is_missing(at, col) ? std::string_view() : sheet.table().cell(rows[at], col);
  }
};

}  // namespace lacuna::data
