#pragma once

#include <lacuna/io/csv/block_reader.h>
#include <lacuna/io/csv/decimal_mark.h>

namespace lacuna::csv {

/// Where a table's columns lie in the rows of one file, and how that file writes them.
struct Layout {
  struct Column {
    std::string name;
    Index field = 0;
    bool is_unnamed = false;
    NumberStyle style;
  };

  std::string path;
  std::string key;  ///< As in TableFormat.
  std::vector<Column> columns;
  std::vector<std::string> notes;
  bool has_weighed_decimals = false;  ///< Whether the styles came from the cells.

  /// Whether the cells were found to have decimal commas.
  bool detected_commas() const;
};

/// Gathers what only the whole of a file can tell.
class Survey {
 public:
  Survey(const Dialect& dialect, TableFormat format);

  /// Takes each block once, in order.
  void count(const Block& block);
  Index rows() const { return rows_ - trailing_blank_lines_; }

  /// Whether, once all are counted, the blocks must go through `weigh_decimals` as well.
  bool needs_decimals() const {
    return (has_comma_in_cell_ || format_.follows_decimal_commas) && !format_.decimal;
  }
  void weigh_decimals(const Blocks& blocks, Executor& executor);

  Layout layout(const std::string& path, std::optional<Encoding> encoding) const;

 private:
  std::vector<NumberStyle> number_styles() const;

  Dialect dialect_;
  TableFormat format_;
  Index rows_ = 0;
  Index trailing_blank_lines_ = 0;
  Index line_of_totals_ = 0;  // of the last row so far, if it looks like a spreadsheet's totals
  Index line_of_stray_quote_ = 0;
  bool has_comma_in_cell_ = false;
  std::vector<Index> empty_fields_;  // with no name, and so far no value
  std::vector<DecimalEvidence> evidence_;
};

}  // namespace lacuna::csv
