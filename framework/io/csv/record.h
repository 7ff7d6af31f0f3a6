#pragma once

#include <lacuna/io/text_stream.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace lacuna::csv {

enum class QuoteFault { none, never_closed, text_follows };

struct Record {
  std::size_t next = 0;  ///< Where the next record starts.
  Index fields = 0;
  Index lines = 1;
  QuoteFault fault = QuoteFault::none;
};

/// Splits the record at `at`, in a text that ends with a line end. Adds to `starts` the offset of
/// each field and then one past the record's end. A quoted field is overwritten with its content
/// and spaces, so that reading any field is only trimming it.
Record split_record(std::string& text, std::size_t at, char delimiter,
                    std::vector<std::uint32_t>& starts);

inline std::string_view untrimmed_field_at(const char* text, const std::uint32_t* starts,
                                           Index field) {
  return {text + starts[field], starts[field + 1] - starts[field] - 1};
}

inline std::string_view field_at(const char* text, const std::uint32_t* starts, Index field) {
  return trim(untrimmed_field_at(text, starts, field));
}

/// The length of the whole records at the start of `text`, to which more may yet be added.
std::size_t whole_records_length(std::string_view text, char delimiter);

}  // namespace lacuna::csv
