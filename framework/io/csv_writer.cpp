#include <lacuna/core/error.h>
#include <lacuna/io/csv_writer.h>
#include <lacuna/io/number.h>
#include <lacuna/io/text_stream.h>

#include <array>
#include <charconv>
#include <cmath>

namespace lacuna {
namespace {

constexpr std::size_t kCsvBufferBytes = 1 << 16;

bool could_run_as_formula(std::string_view text) {
  if (text.starts_with('\t') || text.starts_with('\r')) return true;
  text = trim(text);
  if (text.starts_with('=') || text.starts_with('@')) return true;
  if (!text.starts_with('-') && !text.starts_with('+')) return false;
  const auto number = parse_number(text, text.find(',') == std::string_view::npos ? '.' : ',');
  return !number || !std::isfinite(*number);
}

template <class Number>
void append_digits(std::string& bytes, Number value) {
  std::array<char, 32> digits{};
  const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr;
  bytes.append(digits.data(), end - digits.data());
}

}  // namespace

void CsvRows::start_cell() {
  if (cells_in_row_++ > 0) bytes_ += ',';
}

void CsvRows::text(std::string_view text) {
  start_cell();
  // A spreadsheet may split at semicolons or tabs too, and find a formula after one.
  const bool needs_quotes = text.find_first_of(",\"\r\n;\t") != std::string_view::npos;
  if (needs_quotes) bytes_ += '"';
  if (could_run_as_formula(text)) bytes_ += '\'';
  for (const char letter : text) bytes_.append(letter == '"' ? 2 : 1, letter);
  if (needs_quotes) bytes_ += '"';
}

void CsvRows::number(float value) {
  start_cell();
  if (!std::isnan(value)) append_digits(bytes_, value);
}

void CsvRows::number(double value) {
  start_cell();
  if (!std::isnan(value)) append_digits(bytes_, value);
}

void CsvRows::numbers(std::span<const float> values) {
  for (const float value : values) number(value);
}

void CsvRows::integer(Index value) {
  start_cell();
  append_digits(bytes_, value);
}

void CsvRows::blank() { start_cell(); }

void CsvRows::end_row() {
  // Readers skip a blank line, and the row would be lost.
  if (bytes_.empty() || bytes_.ends_with('\n')) bytes_ += "\"\"";
  bytes_ += '\n';
  cells_in_row_ = 0;
}

void CsvRows::row(std::span<const std::string> texts) {
  for (const std::string& cell : texts) text(cell);
  end_row();
}

void CsvRows::clear() {
  bytes_.clear();
  cells_in_row_ = 0;
}

void CsvWriter::end_row() {
  CsvRows::end_row();
  if (bytes().size() >= kCsvBufferBytes) drain();
}

void CsvWriter::row(std::span<const std::string> texts) {
  for (const std::string& cell : texts) text(cell);
  end_row();
}

void CsvWriter::append(const CsvRows& rows) {
  drain();
  send(rows.bytes());
}

void CsvWriter::finish() {
  drain();
  out_->flush();
  send({});
}

void CsvWriter::drain() {
  send(bytes());
  clear();
}

void CsvWriter::send(std::string_view bytes) {
  if (!out_->write(bytes.data(), std::ssize(bytes))) {
    throw Error("cannot write the CSV output; is the disk full, or the pipe closed?");
  }
}

}  // namespace lacuna
