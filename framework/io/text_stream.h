#pragma once

#include <lacuna/io/input_file.h>
#include <lacuna/io/table_format.h>

#include <optional>

namespace lacuna {

/// A file's text as UTF-8 with no byte order mark and no NUL, piece by piece.
class TextStream {
 public:
  /// `key` is the config key that states the encoding, or empty if there is none.
  TextStream(const InputFile& input, std::optional<Encoding> stated, std::string key);

  /// Adds the text of about `count` more bytes. Returns false if there were none.
  bool append_to(std::string& text, Index count);

  /// Nothing while there has been only ASCII.
  std::optional<Encoding> encoding() const { return encoding_; }

 private:
  void read_signature();
  /// Each converts what it can of `raw_`, and returns how many bytes that was.
  std::size_t decode_bytes(std::string& text);
  std::size_t decode_utf16(std::string& text);
  [[noreturn]] void fail(const std::string& text, std::string_view problem) const;

  std::unique_ptr<ByteStream> bytes_;
  std::string name_;
  std::string key_;
  std::optional<Encoding> encoding_;
  bool is_guess_;
  std::string raw_;
  bool ended_ = false;
  Index line_ = 1;               // at the start of the piece being decoded
  std::size_t piece_start_ = 0;  // where that piece starts in the caller's text
};

/// The length of the line end that starts `text`: LF, CR, CR LF, or the CR CR LF that comes of
/// converting a file twice.
inline std::size_t line_end_length(std::string_view text) {
  if (text.starts_with("\r\n")) return 2;
  return text.starts_with("\r\r\n") ? 3 : 1;
}

Index count_line_ends(std::string_view text);

/// Without the spaces, tabs, line ends and no-break spaces at either end.
inline std::string_view trim(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xc2\xa0";
  const auto is_space = [](char c) { return static_cast<unsigned char>(c) <= ' '; };
  while (!text.empty() && (is_space(text.front()) || text.starts_with(kNoBreakSpace))) {
    text.remove_prefix(is_space(text.front()) ? 1 : 2);
  }
  while (!text.empty() && (is_space(text.back()) || text.ends_with(kNoBreakSpace))) {
    text.remove_suffix(is_space(text.back()) ? 1 : 2);
  }
  return text;
}

}  // namespace lacuna
