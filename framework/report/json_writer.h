#pragma once

#include <lacuna/core/function_ref.h>
#include <lacuna/core/value.h>

#include <optional>
#include <ostream>
#include <string>
#include <string_view>
#include <vector>

namespace lacuna {

/// Streams JSON that is too large to build as a Value first. Numbers keep five digits, and `<` is
/// escaped, so that the text can stand inside an HTML script element.
class JsonWriter {
 public:
  /// Items nested up to `line_depth` deep each start a line. The stream has all the text once the
  /// outermost map or list is closed.
  explicit JsonWriter(std::ostream& out, int line_depth = 0)
      : out_(&out), line_depth_(line_depth) {}

  void map(FunctionRef<void()> entries) { nest('{', entries, '}'); }
  void list(FunctionRef<void()> items) { nest('[', items, ']'); }
  /// Starts an entry of a map; write its value next.
  JsonWriter& key(std::string_view name);

  void text(std::string_view text);
  void integer(Index number);
  /// Null if there is none, or it is not finite.
  void number(std::optional<double> number);
  void value(const Value& value);

 private:
  void nest(char open, FunctionRef<void()> content, char close);
  void start_item();
  void break_line();
  void append_escaped(std::string_view json);

  std::ostream* out_;
  int line_depth_;
  std::string buffer_;
  int depth_ = 0;
  bool is_first_ = true;
  bool follows_key_ = false;
};

/// Text with any bytes that are not UTF-8 replaced.
std::string as_utf8(std::string_view text);

}  // namespace lacuna
