#include <lacuna/compute/executor.h>
#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/io/csv/block_reader.h>
#include <lacuna/io/file_limits.h>

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace lacuna::csv {
namespace {

#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
constexpr Index kBlockBytes = 32;  // lets short inputs reach the seams between blocks
#else
constexpr Index kBlockBytes = Index{256} << 10;
#endif
constexpr Index kBlocksAtOnce = 16;
constexpr Index kSampleLines = 200;

Index filled_fields(const Block& block, const Record& record, Index first) {
  const std::uint32_t* starts = block.starts_of(block.rows());
  Index filled = 0;
  for (Index i = first; i < record.fields; ++i) {
    filled += field_at(block.text.data(), starts, i).empty() ? 0 : 1;
  }
  return filled;
}

}  // namespace

BlockReader::BlockReader(const InputFile& input, TableFormat format)
    : path_(input.name()),
      format_(std::move(format)),
      stream_(input, format_.encoding, format_.key + ".encoding") {
  skip_to_line(format_.header_line.value_or(1));
  while (count_line_ends(pending_) < kSampleLines && std::ssize(pending_) <= limits::kLineBytes &&
         read_more()) {
  }
  // What the last two bytes mean may depend on those that follow.
  std::string_view sample = pending_;
  if (!ended_) {
    const std::size_t end = sample.find_last_of("\r\n", sample.size() - 3);
    if (end == std::string_view::npos) {
      fail(line_, fmt::format("a line is longer than the limit of {}; is this a table?",
                              format_bytes(limits::kLineBytes)));
    }
    sample = sample.substr(0, end + line_end_length(sample.substr(end)));
  }
  dialect_ = detect_dialect(sample, line_, path_, format_);
  pending_.erase(0, dialect_.data_offset);
  line_ = dialect_.data_line;
}

// Doubles what is pending, so that a long record is not searched over and over.
bool BlockReader::read_more() {
  if (ended_) return false;
  ended_ = !stream_.append_to(pending_, std::max(kBlockBytes, std::ssize(pending_)));
  const bool ends_line = pending_.empty() || pending_.ends_with('\n') || pending_.ends_with('\r');
  if (ended_ && !ends_line) pending_ += '\n';
  return !ended_;
}

void BlockReader::skip_to_line(Index line) {
  std::size_t at = 0;
  while (line_ < line) {
    const std::size_t end = std::min(pending_.find_first_of("\r\n", at), pending_.size());
    if (!ended_ && end + 2 >= pending_.size()) {
      pending_.erase(0, end);
      at = 0;
      read_more();
    } else if (end < pending_.size()) {
      at = end + line_end_length(std::string_view(pending_).substr(end));
      ++line_;
    } else {
      throw InputError(fmt::format("{}: the file ends before line {}, which {}.header_line names",
                                   path_, line, format_.key));
    }
  }
  pending_.erase(0, at);
}

std::shared_ptr<Block> BlockReader::cut_block() {
  if (std::ssize(pending_) < kBlockBytes) read_more();
  std::size_t length = whole_records_length(pending_, dialect_.delimiter);
  while (length == 0 && !ended_) {
    if (std::ssize(pending_) > limits::kLineBytes) {
      fail(line_, fmt::format("a row is longer than the limit of {}; is a quote left open?",
                              format_bytes(limits::kLineBytes)));
    }
    read_more();
    length = whole_records_length(pending_, dialect_.delimiter);
  }
  if (ended_) length = pending_.size();
  if (length == 0) return nullptr;
  auto block = std::make_shared<Block>();
  block->text.assign(pending_, 0, length);
  block->first_line = line_;
  block->width = dialect_.width();
  pending_.erase(0, length);
  line_ += count_line_ends(block->text);
  return block;
}

// A fault waits until the blocks before it are split, which may hold an earlier one.
void BlockReader::read_ahead() try {
  for (Index bytes = 0; bytes < kBlocksAtOnce * kBlockBytes;) {
    auto block = cut_block();
    if (!block) break;
    bytes += std::ssize(block->text);
    ahead_.push_back(std::move(block));
  }
} catch (...) {
  fault_ahead_ = std::current_exception();
}

Blocks BlockReader::next(Executor& executor) {
  if (ahead_.empty() && !fault_ahead_) read_ahead();
  if (fault_ahead_) std::rethrow_exception(fault_ahead_);
  const std::vector<std::shared_ptr<Block>> blocks = std::exchange(ahead_, {});
  // Reading is serial, so one thread reads on while the others split.
  executor.for_each(1 + std::ssize(blocks), [&](Index shard, Worker&) {
    shard == 0 ? read_ahead() : split_rows(*blocks[shard - 1]);
  });
  return {blocks.begin(), blocks.end()};
}

void BlockReader::split_rows(Block& block) const {
  const Index stride = block.width + 1;
  const Index most_rows =
      std::min(count_line_ends(block.text), std::ssize(block.text) / block.width);
  block.lines.reserve(most_rows);
  block.starts.reserve(most_rows * stride + dialect_.most_fields + 1);
  const bool has_quotes = block.text.find('"') != std::string::npos;

  Index line = 0;
  for (std::size_t at = 0; at < block.text.size();) {
    const bool starts_quoted = block.text[at] == '"';
    const Record record = split_record(block.text, at, dialect_.delimiter, block.starts);
    const bool is_blank = (record.fields < dialect_.fewest_fields || record.fields == 1 ||
                           record.fields > dialect_.most_fields) &&
                          filled_fields(block, record, 0) == 0;
    if (!is_blank) check_row(block, record, block.first_line + line);
    if (!is_blank || dialect_.most_fields == 1) {
      block.lines.push_back(static_cast<std::uint32_t>(line));
      block.trailing_blank_lines = is_blank && !starts_quoted ? block.trailing_blank_lines + 1 : 0;
    }
    block.starts.resize(block.rows() * stride);
    line += record.lines;
    at = record.next;
  }

  block.has_point = block.text.find('.') != std::string::npos;
  // Where commas delimit, only quotes can put one in a cell, and then there are too many.
  if (dialect_.delimiter != ',') {
    block.has_comma_in_cell = block.text.find(',') != std::string::npos;
  } else if (has_quotes) {
    block.has_comma_in_cell =
        std::ranges::count(block.text, ',') > block.rows() * (block.width - 1);
  }
}

void BlockReader::check_row(const Block& block, const Record& record, Index line) const {
  if (record.fault == QuoteFault::never_closed) {
    fail(line, "a quote opens in this row and never closes; close it, or remove it");
  }
  if (record.fault == QuoteFault::text_follows) {
    fail(line,
         R"(a quoted cell does not end at its closing quote; write a quote within one as "")");
  }
  const bool has_extra_values =
      record.fields > block.width && filled_fields(block, record, block.width) > 0;
  if (record.fields < dialect_.fewest_fields || record.fields > dialect_.most_fields ||
      has_extra_values) {
    const bool others_differ = !has_extra_values && dialect_.fewest_fields > block.width;
    const std::string expected =
        others_differ ? fmt::format("other rows have {}", dialect_.fewest_fields)
        : dialect_.header_line == 0
            ? fmt::format("the first has {}", block.width)
            : fmt::format("the header on line {} names {}", dialect_.header_line,
                          count_of(block.width, "column"));
    fail(line,
         fmt::format("this row has {}, but {}; {}, or set {}.delimiter (now {}) or {}.header_line",
                     count_of(record.fields, "field"), expected,
                     record.fields < dialect_.fewest_fields
                         ? "complete the row"
                         : "quote any cell that holds the delimiter and name every column",
                     format_.key, describe_delimiter(dialect_.delimiter), format_.key));
  }
  const std::uint32_t* starts = block.starts_of(block.rows());
  if (starts[block.width] - starts[0] <= limits::kCellBytes) return;
  for (Index i = 0; i < block.width; ++i) {
    if (std::ssize(field_at(block.text.data(), starts, i)) <= limits::kCellBytes) continue;
    fail(line,
         fmt::format("column {}: a cell is longer than the limit of {}; is a quote left open?",
                     quote(dialect_.names[i]), format_bytes(limits::kCellBytes)));
  }
}

void BlockReader::fail(Index line, std::string_view problem) const {
  throw InputError(fmt::format("{}:{}: {}", path_, line, problem));
}

}  // namespace lacuna::csv
