#pragma once

#include <lacuna/core/index.h>

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lacuna::csv {

/// How one column writes its numbers.
struct NumberStyle {
  char decimal = '.';
  bool has_groups = false;  ///< Whether the other mark separates thousands.
  /// Why a number with a point or a comma cannot be read; empty if it can.
  std::string doubt;
  bool is_text = false;  ///< So many different words that a doubt is not worth an error.

  std::optional<double> read(std::string_view cell) const;
  bool is_in_doubt(std::string_view cell) const;
};

/// What the cells of one column show about its decimal mark.
class DecimalEvidence {
 public:
  void add(std::string_view cell, Index line);
  bool shows_decimal_comma() const { return comma_.as_decimal > 0; }

  /// Settles each column from its own cells and, where they leave it open, from the others,
  /// or else from whether related files have decimal commas.
  static std::vector<NumberStyle> settle(std::span<const DecimalEvidence> columns,
                                         bool follows_commas);
  static bool show_only_commas(std::span<const DecimalEvidence> columns);

 private:
  /// The first line, or 0, on which a mark is seen in each role.
  struct Sightings {
    Index as_decimal = 0;    // 1.5
    Index after_groups = 0;  // 1,234.5
    Index unclear = 0;       // 1.234
  };

  static bool any_shows(std::span<const DecimalEvidence> columns, Sightings DecimalEvidence::*mark);
  bool shows_nothing_new(std::string_view cell) const;
  bool is_text() const;
  NumberStyle style(bool file_uses_comma, bool file_has_comma) const;

  Sightings point_;
  Sightings comma_;
  std::uint64_t word_hashes_ = 0;  // a bit for each, to tell a few markers from free text
};

}  // namespace lacuna::csv
