#pragma once

#include <lacuna/core/index.h>

#include <optional>
#include <string>

namespace lacuna {

class Options;

enum class Encoding { utf8, utf16_little, utf16_big, windows1252 };

/// How a table is written. Whatever is not stated is detected, and where the file allows two
/// readings the error names the key that settles it.
struct TableFormat {
  std::optional<char> delimiter;
  std::optional<char> decimal;  ///< '.' or ','.
  std::optional<Encoding> encoding;
  /// The line of the column names, from 1. With 0 there is none: they are column_1, column_2, ...
  std::optional<Index> header_line;
  /// Where a config states these, for messages.
  std::string key = "data.table";
  /// Whether earlier files had decimal commas, which settles what this one leaves open.
  bool follows_decimal_commas = false;
};

/// Reads the keys `delimiter`, `decimal`, `encoding` and `header_line` of a config's section.
TableFormat read_table_format(Options& options, std::string key = "data.table");

}  // namespace lacuna
