#include <lacuna/io/csv/record.h>

#include <algorithm>
#include <cstring>

namespace lacuna::csv {
namespace {

constexpr std::size_t kNowhere = std::string_view::npos;

bool is_line_end(char c) { return c == '\n' || c == '\r'; }
bool is_padding(char c, char delimiter) { return (c == ' ' || c == '\t') && c != delimiter; }

std::size_t closing_quote(std::string_view text, std::size_t opening) {
  std::size_t at = text.find('"', opening + 1);
  while (at != kNowhere && text.substr(at).starts_with("\"\"")) at = text.find('"', at + 2);
  return at;
}

// A quote within a field, as in 5" disk, is only a character.
bool opens_field(std::string_view text, std::size_t quote, char delimiter) {
  while (quote > 0 && is_padding(text[quote - 1], delimiter)) --quote;
  return quote == 0 || text[quote - 1] == delimiter || is_line_end(text[quote - 1]);
}

void unquote(std::string& text, std::size_t opening, std::size_t closing) {
  std::size_t out = opening;
  for (std::size_t in = opening + 1; in < closing; ++in) {
    text[out++] = text[in];
    if (text[in] == '"') ++in;
  }
  std::fill(text.data() + out, text.data() + closing + 1, ' ');
}

// Returns where the field at `at` ends.
std::size_t take_field(std::string& text, std::size_t at, char delimiter, Record& record) {
  const auto ends_field = [&](char c) { return c == delimiter || is_line_end(c); };
  while (is_padding(text[at], delimiter)) ++at;
  if (text[at] == '"') {
    const std::size_t opening = at;
    const std::size_t closing = closing_quote(text, opening);
    if (closing == kNowhere) {
      record.fault = QuoteFault::never_closed;
    } else {
      const std::string_view content(text.data() + opening, closing - opening);
      std::size_t after = closing + 1;
      while (is_padding(text[after], delimiter)) ++after;
      if (ends_field(text[after])) {
        record.lines += count_line_ends(content);
        unquote(text, opening, closing);
        return after;
      }
      // As long as the quotes hide nothing, "Big" Joe has one reading.
      if (std::ranges::any_of(content, ends_field)) record.fault = QuoteFault::text_follows;
    }
  }
  while (!ends_field(text[at])) ++at;
  return at;
}

// Lists the delimiters without a branch for each, which a processor could not predict.
void split_plain(const char* text, std::size_t at, std::size_t end, char delimiter,
                 std::vector<std::uint32_t>& starts) {
  constexpr std::size_t kStretch = 256;
  std::uint32_t found[kStretch];  // NOLINT(*-avoid-c-arrays): left uninitialised on purpose
  while (at < end) {
    std::size_t count = 0;
    for (const std::size_t stop = std::min(end, at + kStretch); at < stop; ++at) {
      found[count] = static_cast<std::uint32_t>(at + 1);
      count += text[at] == delimiter ? 1 : 0;
    }
    starts.insert(starts.end(), found, found + count);
  }
}

}  // namespace

Record split_record(std::string& text, std::size_t at, char delimiter,
                    std::vector<std::uint32_t>& starts) {
  Record record;
  const Index before = std::ssize(starts);
  starts.push_back(static_cast<std::uint32_t>(at));
  std::size_t end = at + std::strcspn(text.c_str() + at, "\n\r\"");
  if (text[end] == '"') {
    for (end = take_field(text, at, delimiter, record); text[end] == delimiter;
         end = take_field(text, end + 1, delimiter, record)) {
      starts.push_back(static_cast<std::uint32_t>(end + 1));
    }
  } else {
    split_plain(text.data(), at, end, delimiter, starts);
  }
  record.fields = std::ssize(starts) - before;
  starts.push_back(static_cast<std::uint32_t>(end + 1));
  record.next = end + line_end_length(std::string_view(text).substr(end));
  return record;
}

std::size_t whole_records_length(std::string_view text, char delimiter) {
  // The last two bytes may be the start of a longer line end, or of a doubled quote.
  const std::string_view settled = text.substr(0, std::max<std::size_t>(text.size(), 2) - 2);
  std::size_t last_line_end = kNowhere;
  for (std::size_t at = 0; at < settled.size();) {
    const std::size_t quote = std::min(settled.find('"', at), settled.size());
    const std::size_t line_end = settled.substr(at, quote - at).find_last_of("\r\n");
    if (line_end != kNowhere) last_line_end = at + line_end;
    if (quote == settled.size()) break;
    const std::size_t last =
        opens_field(text, quote, delimiter) ? closing_quote(text, quote) : quote;
    if (last == kNowhere) break;
    at = last + 1;
  }
  return last_line_end == kNowhere ? 0
                                   : last_line_end + line_end_length(text.substr(last_line_end));
}

}  // namespace lacuna::csv
