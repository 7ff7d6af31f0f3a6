#include <lacuna/core/json.h>
#include <lacuna/report/json_writer.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

namespace lacuna {
namespace {

bool needs_no_escape(char letter) {
  return letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\' && letter != '<';
}

}  // namespace

std::string as_utf8(std::string_view text) { return parse_json(to_json(text), "a name").text(); }

void JsonWriter::break_line() {
  buffer_.append("\n").append(2 * static_cast<std::size_t>(depth_), ' ');
}

void JsonWriter::start_item() {
  if (std::exchange(follows_key_, false)) return;
  if (!std::exchange(is_first_, false)) buffer_ += ',';
  if (depth_ > 0 && depth_ <= line_depth_) break_line();
}

void JsonWriter::nest(char open, FunctionRef<void()> content, char close) {
  constexpr std::size_t kBufferBytes = 1 << 16;
  start_item();
  buffer_ += open;
  is_first_ = true;
  ++depth_;
  content();
  --depth_;
  if (!std::exchange(is_first_, false) && depth_ < line_depth_) break_line();
  buffer_ += close;
  if (depth_ > 0 && buffer_.size() < kBufferBytes) return;
  *out_ << buffer_;
  buffer_.clear();
}

JsonWriter& JsonWriter::key(std::string_view name) {
  text(name);
  buffer_ += ':';
  follows_key_ = true;
  return *this;
}

void JsonWriter::append_escaped(std::string_view json) {
  for (const char letter : json) {
    buffer_ += letter == '<' ? std::string_view("\\u003c") : std::string_view(&letter, 1);
  }
}

void JsonWriter::text(std::string_view text) {
  if (!std::ranges::all_of(text, needs_no_escape)) return value(text);
  start_item();
  buffer_.append("\"").append(text).append("\"");
}

void JsonWriter::integer(Index number) {
  start_item();
  buffer_ += std::to_string(number);
}

void JsonWriter::number(std::optional<double> number) {
  start_item();
  if (!number || !std::isfinite(*number)) {
    buffer_ += "null";
    return;
  }
  std::array<char, 32> digits{};
  char* first = digits.data();
  buffer_.append(
      first,
      std::to_chars(first, first + digits.size(), *number, std::chars_format::general, 5).ptr);
}

void JsonWriter::value(const Value& value) {
  start_item();
  append_escaped(to_json(value));
}

}  // namespace lacuna
