#pragma once

#include <lacuna/core/index.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lacuna::csv {

/// One of the first records of a file.
struct SampleRow {
  Index line = 0;
  Index next_line = 0;
  std::size_t offset = 0;
  std::size_t next_offset = 0;
  bool has_quote_fault = false;
  bool starts_quoted = false;
  Index fields = 0;
  std::vector<std::string_view> cells;  ///< Up to the last that is not empty.
  Index filled = 0;
  Index numbers = 0;
};

/// The start of a file as one delimiter splits it, and how well that reads as a table.
class Sample {
 public:
  /// With `find_header`, lines above the header are passed over; without, the first is the header.
  Sample(std::string_view text, Index first_line, char delimiter, bool find_header);
  Sample(const Sample&) = delete;
  Sample& operator=(const Sample&) = delete;
  ~Sample() = default;

  char delimiter() const { return delimiter_; }
  bool empty() const { return rows_.empty(); }
  const SampleRow& header() const { return rows_[header_]; }
  /// The records with any text in them above and below the header.
  Index titles() const { return header_; }
  Index data_rows() const { return std::ssize(rows_) - header_ - 1; }
  /// The usual number of fields below the header.
  Index width() const { return width_; }

  /// Whether the delimiter occurs in a way that a one-column file would not explain.
  bool is_table() const;
  /// Counts the lines that this reading cannot use.
  Index cost() const { return 2 * misfits() + titles(); }
  double share_of_numbers() const;
  bool header_looks_like_data() const { return looks_like_data(header_); }
  /// R's write.table quotes each row's name, and leaves that column out of the header.
  bool has_row_names() const { return lacks_only_row_names(header_); }

 private:
  void split(std::string_view original, Index first_line);
  Index usual_width(Index first_row, Index least) const;
  Index locate_header() const;
  Index misfits() const;
  bool looks_like_data(Index row) const;
  bool lacks_only_row_names(Index row) const;

  std::string text_;
  char delimiter_;
  std::vector<SampleRow> rows_;
  Index header_ = 0;
  Index width_ = 0;
};

}  // namespace lacuna::csv
