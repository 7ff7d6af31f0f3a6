#pragma once

#include <lacuna/io/text_stream.h>

namespace lacuna::matrix_io {

/// Reads a text matrix line by line and word by word. Its errors name the line.
class LineReader {
 public:
  explicit LineReader(const InputFile& input);

  /// Moves to the next line that is not blank. Returns false at the end.
  bool next_line();
  /// What is left of the line, trimmed.
  std::string_view rest() const { return trim(rest_); }
  /// Takes the next word of the line, which is empty at its end.
  std::string_view word();

  /// Each converts a word, or throws InputError that says `what` was expected.
  Index to_index(std::string_view word, std::string_view what) const;
  float to_value(std::string_view word) const;

  /// "file:line".
  std::string where() const;
  [[noreturn]] void fail(std::string_view problem) const;

 private:
  std::string name_;
  TextStream stream_;
  std::string text_;
  std::size_t next_ = 0;  // where the next line starts in `text_`
  std::string_view rest_;
  Index line_ = 0;
  bool ended_ = false;
};

}  // namespace lacuna::matrix_io
