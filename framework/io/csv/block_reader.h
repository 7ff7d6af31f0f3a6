#pragma once

#include <lacuna/io/csv/dialect.h>
#include <lacuna/io/csv/record.h>

#include <exception>
#include <memory>

namespace lacuna {
class Executor;
}

namespace lacuna::csv {

/// Consecutive rows of a file, split into fields.
struct Block {
  std::string text;
  Index first_line = 0;
  Index width = 0;
  std::vector<std::uint32_t> starts;  ///< `width + 1` offsets for each row.
  std::vector<std::uint32_t> lines;   ///< Of each row, counted from `first_line`.
  Index trailing_blank_lines = 0;     ///< Rows at the end that are blank lines of a single column.
  bool has_comma_in_cell = false;
  bool has_point = false;

  Index rows() const { return std::ssize(lines); }
  const std::uint32_t* starts_of(Index row) const { return starts.data() + row * (width + 1); }
  std::string_view field(Index row, Index index) const {
    return field_at(text.data(), starts_of(row), index);
  }
};

using Blocks = std::vector<std::shared_ptr<const Block>>;

/// Cuts a file into blocks between records, and splits several at a time in parallel.
class BlockReader {
 public:
  /// Reads as far as the header.
  BlockReader(const InputFile& input, TableFormat format);

  const Dialect& dialect() const { return dialect_; }
  std::optional<Encoding> encoding() const { return stream_.encoding(); }

  /// The next few blocks, and at the end none. Throws InputError for the first malformed row.
  Blocks next(Executor& executor);

 private:
  bool read_more();
  void skip_to_line(Index line);
  std::shared_ptr<Block> cut_block();
  void read_ahead();
  void split_rows(Block& block) const;
  void check_row(const Block& block, const Record& record, Index line) const;
  [[noreturn]] void fail(Index line, std::string_view problem) const;

  std::string path_;
  TableFormat format_;
  TextStream stream_;
  Dialect dialect_;
  std::string pending_;  // text that is in no block yet
  Index line_ = 1;       // on which `pending_` starts
  bool ended_ = false;
  std::vector<std::shared_ptr<Block>> ahead_;  // cut, and not yet split
  std::exception_ptr fault_ahead_;
};

}  // namespace lacuna::csv
