#pragma once

#include <lacuna/core/index.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace lacuna {

/// The candidate that `word` is most likely a misspelling of, if any is close.
std::optional<std::string> likely_meant(std::string_view word,
                                        std::span<const std::string> candidates);

/// The end of a message about an unknown name: "did you mean 'x'? The choices are x, y and z".
std::string suggest(std::string_view word, std::span<const std::string> candidates);

/// "a, b and c", or "a, b and 7 more" beyond `most` items.
std::string list_in_words(std::span<const std::string> items, Index most = 8);

/// "1 row", "12,000 rows". Give `plural` unless it is `noun` with an s.
std::string count_of(Index count, std::string_view noun, std::string_view plural = {});

/// "12,000".
std::string with_commas(Index count);

/// "1.5 GiB".
std::string format_bytes(double bytes);

/// Users' text made safe for a terminal: control characters are escaped.
std::string printable(std::string_view text);

/// Users' text inside a message: printable, cut if long, and in single quotes.
std::string quote(std::string_view text);

}  // namespace lacuna
