#pragma once

#include <lacuna/io/table_format.h>

#include <string>
#include <string_view>
#include <vector>

namespace lacuna::csv {

/// What the start of a file shows about its rows.
struct Dialect {
  char delimiter = ',';
  std::vector<std::string> names;  ///< Of each field that is kept; empty where there is none.
  /// How many fields a row may have. Those beyond `names` must be empty.
  Index fewest_fields = 0;
  Index most_fields = 0;
  Index header_line = 0;
  bool has_title = false;  ///< Whether text above the header was passed over unasked.
  std::size_t data_offset = 0;
  Index data_line = 1;

  Index width() const { return std::ssize(names); }
};

/// Finds the delimiter and the header. `sample` is whole lines that start at `first_line`, which is
/// the header's line if `format` states one.
Dialect detect_dialect(std::string_view sample, Index first_line, const std::string& path,
                       const TableFormat& format);

/// "','", or "tab".
std::string describe_delimiter(char delimiter);

}  // namespace lacuna::csv
