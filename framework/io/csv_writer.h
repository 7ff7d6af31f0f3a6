#pragma once

#include <lacuna/core/index.h>

#include <ostream>
#include <span>
#include <string>
#include <string_view>

namespace lacuna {

/// Builds CSV rows in memory. Shards that run in parallel can each fill their own.
class CsvRows {
 public:
  /// Users' text, quoted where needed. Text that a spreadsheet would run as a formula gets an
  /// apostrophe in front; text that is a plain number, such as -1, is left alone.
  void text(std::string_view text);
  /// The shortest digits that read back as the same value. NaN is an empty cell.
  void number(float value);
  void number(double value);
  void numbers(std::span<const float> values);
  void integer(Index value);
  void blank();
  void end_row();

  /// A whole row of text, such as the header.
  void row(std::span<const std::string> texts);

  std::string_view bytes() const { return bytes_; }
  /// Forgets the rows and keeps the storage.
  void clear();

 private:
  void start_cell();

  std::string bytes_;
  Index cells_in_row_ = 0;
};

/// Writes CSV to a stream, such as std::cout or an AtomicFile's, in bounded memory.
class CsvWriter : private CsvRows {
 public:
  explicit CsvWriter(std::ostream& out) : out_(&out) {}

  using CsvRows::blank;
  using CsvRows::integer;
  using CsvRows::number;
  using CsvRows::numbers;
  using CsvRows::text;
  void end_row();
  void row(std::span<const std::string> texts);
  /// Adds finished rows.
  void append(const CsvRows& rows);

  /// Writes what is still held. Throws Error if the stream has failed.
  void finish();

 private:
  void send(std::string_view bytes);
  void drain();

  std::ostream* out_;
};

}  // namespace lacuna
