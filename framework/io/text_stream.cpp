#include <lacuna/core/error.h>
#include <lacuna/io/text_stream.h>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

namespace lacuna {
namespace {

using namespace std::string_view_literals;

// What a file that starts with these bytes is, and what to do with it.
constexpr std::array<std::pair<std::string_view, std::string_view>, 12> kForeignFiles{{
    {"PK\x03\x04", "a zip archive, such as an Excel workbook; unpack it, or save it as CSV"},
    {"\xd0\xcf\x11\xe0", "an Excel workbook; save it as CSV"},
    {"PAR1\x15", "a Parquet file; convert it: pandas.read_parquet(path).to_csv('table.csv')"},
    {"ARROW1\0"sv, "an Arrow file; convert it: pandas.read_feather(path).to_csv('table.csv')"},
    {"\x89HDF", "an HDF5 file; save its contents as CSV or .npy"},
    {"\x93NUMPY", "a NumPy array, not a table; use it as a matrix"},
    {"SQLite format 3\0"sv, "an SQLite database; export a table as CSV"},
    {"BZh91AY", "compressed with bzip2; unpack it, or use gzip"},
    {"\xfd\x37zXZ", "compressed with xz; unpack it, or use gzip"},
    {"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it, or use gzip"},
    {"\xff\xfe\0\0"sv, "UTF-32 text; save it as UTF-8"},
    {"\0\0\xfe\xff"sv, "UTF-32 text; save it as UTF-8"},
}};

// The bytes 0x80 to 0x9f, where Windows-1252 differs from Unicode.
constexpr std::u16string_view kWindowsSpecials = u"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ";
static_assert(kWindowsSpecials.size() == 32);

constexpr std::string_view kNotText = "a NUL byte: the file is damaged or is not text";

void append_utf8(std::string& text, char32_t code) {
  constexpr std::array<char32_t, 4> kLeads{0, 0xc0, 0xe0, 0xf0};
  const int tail = (code >= 0x80 ? 1 : 0) + (code >= 0x800 ? 1 : 0) + (code >= 0x10000 ? 1 : 0);
  text += static_cast<char>(kLeads[tail] | (code >> (6 * tail)));
  for (int i = tail - 1; i >= 0; --i) text += static_cast<char>(0x80 | ((code >> (6 * i)) & 0x3f));
}

// The length of the multi-byte UTF-8 character that starts `bytes`, or 0 if there is none.
std::size_t utf8_length(std::string_view bytes) {
  const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(bytes[i]); };
  const unsigned lead = byte(0);
  const std::size_t length = std::countl_one(byte(0));
  if (lead < 0xc2 || lead > 0xf4 || bytes.size() < length) return 0;
  char32_t code = lead & (0x7fU >> length);
  for (std::size_t i = 1; i < length; ++i) {
    if ((byte(i) & 0xc0) != 0x80) return 0;
    code = code << 6 | (byte(i) & 0x3f);
  }
  const bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  return overlong || code > 0x10ffff || (code >= 0xd800 && code < 0xe000) ? 0 : length;
}

// How many bytes at the start are ASCII other than NUL.
std::size_t ascii_length(std::string_view bytes) {
  constexpr std::uint64_t kOnes = 0x0101010101010101;
  std::size_t at = 0;
  for (std::uint64_t word = 0; at + sizeof word <= bytes.size(); at += sizeof word) {
    std::memcpy(&word, bytes.data() + at, sizeof word);
    if (((word | (word - kOnes)) & (kOnes << 7)) != 0) break;
  }
  while (at < bytes.size() && static_cast<signed char>(bytes[at]) > 0) ++at;
  return at;
}

// UTF-16 without a byte order mark shows itself by a NUL beside most characters.
std::optional<Encoding> unmarked_utf16(std::string_view start) {
  std::array<std::size_t, 2> nuls{};
  for (std::size_t i = 0; i < start.size(); ++i) nuls[i % 2] += start[i] == '\0' ? 1 : 0;
  if (nuls[1] * 4 > start.size() && nuls[0] * 8 < nuls[1]) return Encoding::utf16_little;
  if (nuls[0] * 4 > start.size() && nuls[1] * 8 < nuls[0]) return Encoding::utf16_big;
  return std::nullopt;
}

bool is_utf16(std::optional<Encoding> encoding) {
  return encoding == Encoding::utf16_little || encoding == Encoding::utf16_big;
}

}  // namespace

Index count_line_ends(std::string_view text) {
  Index count = 0;
  for (auto at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1)) {
    ++count;
  }
  for (auto at = text.find('\r'); at != std::string_view::npos; at = text.find('\r', at + 1)) {
    if (line_end_length(text.substr(at)) == 1) ++count;
  }
  return count;
}

TextStream::TextStream(const InputFile& input, std::optional<Encoding> stated, std::string key)
    : bytes_(input.stream()),
      name_(input.name()),
      key_(std::move(key)),
      encoding_(stated),
      is_guess_(!stated) {
  read_signature();
}

void TextStream::read_signature() {
  bytes_->append_to(raw_, 256);
  for (const auto& [signature, what] : kForeignFiles) {
    if (raw_.starts_with(signature)) throw InputError(fmt::format("{}: this is {}", name_, what));
  }
  std::optional<Encoding> shown = unmarked_utf16(raw_);
  for (const auto& [mark, encoding] : {std::pair{"\xef\xbb\xbf"sv, Encoding::utf8},
                                       std::pair{"\xff\xfe"sv, Encoding::utf16_little},
                                       std::pair{"\xfe\xff"sv, Encoding::utf16_big}}) {
    if (!raw_.starts_with(mark)) continue;
    shown = encoding;
    while (raw_.starts_with(mark)) raw_.erase(0, mark.size());
    break;
  }
  if (!shown) return;
  if (encoding_ && encoding_ != shown && !(is_utf16(encoding_) && is_utf16(shown))) {
    throw InputError(fmt::format("{}: the file is {}, which is not what {} says; remove that key",
                                 name_, is_utf16(shown) ? "UTF-16" : "UTF-8", key_));
  }
  encoding_ = shown;
  is_guess_ = false;
}

bool TextStream::append_to(std::string& text, Index count) {
  if (ended_) return false;
  ended_ = bytes_->append_to(raw_, count) < count;
  piece_start_ = text.size();
  raw_.erase(0, is_utf16(encoding_) ? decode_utf16(text) : decode_bytes(text));
  if (ended_ && !raw_.empty()) fail(text, "the UTF-16 text is cut off within a character");
  // A CR at the end may be half of a CR LF, and is counted with the next piece's LF.
  std::string_view piece = std::string_view(text).substr(piece_start_);
  while (piece.ends_with('\r')) piece.remove_suffix(1);
  line_ += count_line_ends(piece);
  return !ended_ || text.size() > piece_start_;
}

std::size_t TextStream::decode_bytes(std::string& text) {
  constexpr std::size_t kLongestCharacter = 4;
  std::string_view rest = raw_;
  while (true) {
    const std::size_t plain = ascii_length(rest);
    text += rest.substr(0, plain);
    rest.remove_prefix(plain);
    if (rest.empty() || (!ended_ && rest.size() < kLongestCharacter)) break;
    const auto byte = static_cast<unsigned char>(rest.front());
    if (byte == 0) fail(text, kNotText);

    const std::size_t length = utf8_length(rest);
    const Encoding shown = length > 0 ? Encoding::utf8 : Encoding::windows1252;
    if (!encoding_) encoding_ = shown;
    if (is_guess_ && shown != encoding_ && !key_.empty()) {
      fail(text, fmt::format("the file mixes UTF-8 with another encoding; save it as UTF-8, or set "
                             "{} to windows-1252",
                             key_));
    }
    if (encoding_ == Encoding::windows1252) {
      append_utf8(text, byte < 0xa0 ? kWindowsSpecials[byte - 0x80] : byte);
      rest.remove_prefix(1);
    } else {
      if (length == 0)
        fail(text, fmt::format("the byte {:#x} is not UTF-8; check the file's encoding", byte));
      text += rest.substr(0, length);
      rest.remove_prefix(length);
    }
  }
  return raw_.size() - rest.size();
}

std::size_t TextStream::decode_utf16(std::string& text) {
  const std::size_t high = encoding_ == Encoding::utf16_little ? 1 : 0;
  const auto unit = [&](std::size_t at) -> char32_t {
    return static_cast<unsigned char>(raw_[at + high]) << 8 |
           static_cast<unsigned char>(raw_[at + 1 - high]);
  };
  std::size_t at = 0;
  for (; at + 2 <= raw_.size(); at += 2) {
    char32_t code = unit(at);
    if (code == 0) fail(text, kNotText);
    if (code >= 0xd800 && code < 0xe000) {
      if (at + 4 > raw_.size()) break;
      at += 2;
      if (code >= 0xdc00 || (unit(at) & 0xfc00) != 0xdc00) fail(text, "the UTF-16 text is damaged");
      code = 0x10000 + ((code - 0xd800) << 10) + (unit(at) - 0xdc00);
    }
    append_utf8(text, code);
  }
  return at;
}

void TextStream::fail(const std::string& text, std::string_view problem) const {
  const Index line = line_ + count_line_ends(std::string_view(text).substr(piece_start_));
  throw InputError(fmt::format("{}:{}: {}", name_, line, problem));
}

}  // namespace lacuna
