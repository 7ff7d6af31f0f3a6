#include <lacuna/core/options.h>
#include <lacuna/core/text.h>
#include <lacuna/io/table_format.h>

#include <algorithm>
#include <array>
#include <cctype>

namespace lacuna {
namespace {

char delimiter_named(const std::string& name, const Options& options) {
  constexpr std::array<std::pair<std::string_view, char>, 6> kNames{{{"comma", ','},
                                                                     {"semicolon", ';'},
                                                                     {"tab", '\t'},
                                                                     {"\\t", '\t'},
                                                                     {"pipe", '|'},
                                                                     {"space", ' '}}};
  for (const auto& [known, delimiter] : kNames) {
    if (name == known) return delimiter;
  }
  constexpr std::string_view kPossible = ",;\t| :~^!#$%&*/=@\x01\x1f";
  if (name.size() == 1 && kPossible.find(name[0]) != std::string_view::npos) return name[0];
  options.fail("delimiter", quote(name) + R"( cannot be a delimiter; use ",", ";", tab or "|")");
}

char decimal_named(const std::string& name, const Options& options) {
  if (name == "." || name == "point") return '.';
  if (name == "," || name == "comma") return ',';
  options.fail("decimal", quote(name) + R"( cannot be a decimal mark; use "." or ",")");
}

Encoding encoding_named(const std::string& name, const Options& options) {
  std::string bare;
  for (const unsigned char letter : name) {
    if (std::isalnum(letter) != 0) bare += static_cast<char>(std::tolower(letter));
  }
  if (bare == "utf8" || bare == "utf8sig" || bare == "ascii") return Encoding::utf8;
  if (bare == "utf16" || bare == "utf16le") return Encoding::utf16_little;
  if (bare == "utf16be") return Encoding::utf16_big;
  if (bare == "windows1252" || bare == "cp1252" || bare == "latin1" || bare == "iso88591") {
    return Encoding::windows1252;
  }
  options.fail("encoding", "unknown encoding " + quote(name) +
                               "; the choices are utf-8, utf-16, utf-16be and windows-1252");
}

}  // namespace

TableFormat read_table_format(Options& options, std::string key) {
  TableFormat format{.key = std::move(key)};
  if (const auto name =
          options.optional_text("delimiter", R"(",", ";", tab or "|"; detected by default)")) {
    format.delimiter = delimiter_named(*name, options);
  }
  if (const auto name =
          options.optional_text("decimal", R"("." or ","; by default settled from each column)")) {
    format.decimal = decimal_named(*name, options);
  }
  if (const auto name = options.optional_text(
          "encoding", "utf-8, utf-16, utf-16be or windows-1252; detected by default")) {
    format.encoding = encoding_named(*name, options);
  }
  format.header_line = options.optional_integer(
      "header_line", "the line of the column names, or 0 if there is none; detected by default",
      Range::at_least(0));
  return format;
}

}  // namespace lacuna
