#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/io/file_limits.h>
#include <lacuna/io/matrix/line_reader.h>
#include <lacuna/io/matrix/row_source.h>
#include <lacuna/io/number.h>

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstring>

namespace lacuna::matrix_io {
namespace {

std::string describe_word(std::string_view word) {
  return word.empty() ? "the end of the line" : quote(word);
}

}  // namespace

LineReader::LineReader(const InputFile& input)
    : name_(input.name()), stream_(input, std::nullopt, "") {}

bool LineReader::next_line() {
  constexpr Index kBytesAtOnce = 1 << 16;
  while (!ended_ || next_ < text_.size()) {
    const std::size_t end = next_ + std::strcspn(text_.c_str() + next_, "\r\n");
    // What the last two bytes mean may depend on those that follow.
    if (!ended_ && end + 2 >= text_.size()) {
      text_.erase(0, std::exchange(next_, 0));
      if (std::ssize(text_) > limits::kLineBytes) {
        ++line_;
        fail("the line is longer than the limit of " + format_bytes(limits::kLineBytes));
      }
      ended_ = !stream_.append_to(text_, std::max(kBytesAtOnce, std::ssize(text_)));
      continue;
    }
    rest_ = trim(std::string_view(text_).substr(next_, end - next_));
    next_ = end + line_end_length(std::string_view(text_).substr(end));
    ++line_;
    if (!rest_.empty()) return true;
  }
  rest_ = {};
  return false;
}

std::string_view LineReader::word() {
  const auto is_space = [](char c) { return c == ' ' || c == '\t'; };
  const auto* begin = std::ranges::find_if_not(rest_, is_space);
  const auto* end = std::find_if(begin, rest_.end(), is_space);
  rest_ = {end, rest_.end()};
  return {begin, end};
}

Index LineReader::to_index(std::string_view word, std::string_view what) const {
  Index index = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), index);
  if (error != std::errc{} || end != word.data() + word.size() || index < 0) {
    fail(fmt::format("expected {} but found {}", what, describe_word(word)));
  }
  return index;
}

float LineReader::to_value(std::string_view word) const {
  const auto number = parse_number(word);
  if (!number) fail("expected a number but found " + describe_word(word));
  const auto value = to_float32(*number);
  if (!value) fail(fmt::format("{} is too large for float32; rescale the values", quote(word)));
  return *value;
}

std::string LineReader::where() const { return fmt::format("{}:{}", name_, line_); }

void LineReader::fail(std::string_view problem) const {
  throw InputError(fmt::format("{}: {}", where(), problem));
}

}  // namespace lacuna::matrix_io
