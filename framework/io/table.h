#pragma once

#include <lacuna/core/index.h>
#include <lacuna/io/table_format.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lacuna {

class Executor;

namespace csv {
struct Block;
struct Layout;
}  // namespace csv

/// The cells of a delimited text file, as UTF-8 without quotes or the spaces around them.
///
/// Blank lines are not rows, except between the values of a one-column file. A line of delimiters
/// alone is a row of empty cells. Columns with neither a name nor a value are left out. Copies
/// share the text, and any number of threads may read. Cells lie row by row in memory, so loop over
/// a few hundred rows at a time rather than down whole columns.
class Table {
 public:
  Index rows() const { return std::ssize(rows_); }
  Index cols() const { return std::ssize(names_); }

  /// Unique and never empty.
  const std::vector<std::string>& names() const { return names_; }
  std::optional<Index> find(std::string_view name) const;
  /// Whether the file gave the column no name, as pandas and R do for their row index. It is then
  /// called column_N after its place in the file, and should be used only when asked for.
  bool is_unnamed(Index col) const;

  std::string_view cell(Index row, Index col) const;
  /// The cell as a number, by the decimal mark of its column; nothing if it is empty or a word.
  /// It may be NaN or infinite. Throws InputError if the column leaves open what the number is, as
  /// when "1,234" is all that it shows.
  std::optional<double> number(Index row, Index col) const {
    double value = 0;
    return read_number(row, col, Doubt::refuse, value) ? std::optional(value) : std::nullopt;
  }
  /// As `number`, but nothing where that would throw: for a column that is read as text.
  std::optional<double> number_if_clear(Index row, Index col) const {
    double value = 0;
    return read_number(row, col, Doubt::skip, value) ? std::optional(value) : std::nullopt;
  }
  bool is_empty_row(Index row) const;

  /// The first file's path.
  const std::string& path() const;
  const std::string& path(Index row) const;
  /// The line on which a row starts, from 1.
  Index line(Index row) const { return rows_[row].line; }
  /// "survey.csv:12" and "survey.csv:12: column 'Age'", to start a message with.
  std::string where(Index row) const;
  std::string where(Index row, Index col) const;

  /// What was detected that a user should hear of, such as "survey.csv: skipped 2 lines above the
  /// header". Empty for a plain file.
  std::vector<std::string> notes() const;

  /// Adds the rows of a table with the same columns, in any order. Throws InputError otherwise.
  void append(const Table& other);
  /// Settles the decimal marks again from these rows alone, so that the others have no say.
  void settle_decimals_by(std::span<const Index> rows);
  /// After `append`, lets a file's decimal commas settle what the other files leave open.
  void settle_decimals_together();
  bool detected_decimal_commas() const;

 private:
  friend class TableAssembler;

  struct Row {
    const char* text;
    const std::uint32_t* starts;  // of each field in `text`, and one more
    const csv::Layout* layout;
    Index line;
  };

  enum class Doubt { refuse, skip };
  bool read_number(Index row, Index col, Doubt doubt, double& value) const;
  [[gnu::noinline]] bool read_unusual_number(Index row, Index col, Doubt doubt,
                                             double& value) const;

  std::vector<std::string> names_;
  std::vector<Row> rows_;
  std::vector<std::shared_ptr<const csv::Layout>> layouts_;
  std::vector<std::shared_ptr<const csv::Block>> blocks_;
};

/// Reads a CSV or TSV file, plain or gzipped. A file with a header alone gives no rows.
Table read_table(const std::string& path, const TableFormat& format, Executor& executor);

/// Reads several files with the same columns as one table. Each one's format is detected by itself.
Table read_table(std::span<const std::string> paths, const TableFormat& format, Executor& executor);

/// Reads a file's bytes from memory. Messages call it `name`.
Table parse_table(std::string_view bytes, const std::string& name, const TableFormat& format,
                  Executor& executor);

/// Reads a table of any length in bounded memory, and gives the cells that `read_table` would.
///
/// The constructor goes through the file once, to settle decimal marks and empty columns, so a
/// malformed file is refused before its first row is used. A pipe is copied to a temporary file.
class TableReader {
 public:
  /// `executor` must outlive the reader.
  TableReader(const std::string& path, const TableFormat& format, Executor& executor);
  TableReader(TableReader&&) noexcept;
  TableReader& operator=(TableReader&&) noexcept;
  ~TableReader();

  /// The columns, with no rows.
  const Table& header() const;
  /// The rows of the whole file.
  Index rows() const;
  /// The next `count` rows, fewer at the end, and then nothing.
  std::optional<Table> next(Index count);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lacuna
