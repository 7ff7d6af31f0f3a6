#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/io/csv/dialect.h>
#include <lacuna/io/csv/sample.h>
#include <lacuna/io/file_limits.h>
#include <lacuna/io/number.h>
#include <lacuna/io/text_stream.h>

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <unordered_map>

namespace lacuna::csv {
namespace {

class Detector {
 public:
  Detector(std::string_view text, Index first_line, const std::string& path,
           const TableFormat& format)
      : text_(text), first_line_(first_line), path_(path), format_(format) {}

  Dialect detect() {
    take_excel_hint();
    const std::unique_ptr<Sample> sample = stated_ ? split_by(*stated_) : best_reading();
    if (sample->empty()) throw InputError(path_ + ": the file is empty; expected column names");
    const SampleRow& header = sample->header();
    check_header(*sample);

    Dialect dialect{.delimiter = sample->delimiter(),
                    .header_line = header.line,
                    .has_title = sample->titles() > 0,
                    .data_offset = skipped_ + header.next_offset,
                    .data_line = header.next_line};
    if (format_.header_line == 0) {
      for (Index i = 1; i <= header.fields; ++i)
        dialect.names.push_back(fmt::format("column_{}", i));
      dialect.header_line = 0;
      dialect.data_offset = skipped_ + header.offset;
      dialect.data_line = header.line;
    } else {
      if (sample->has_row_names()) dialect.names.emplace_back();
      dialect.names.insert(dialect.names.end(), header.cells.begin(), header.cells.end());
      refuse_repeated_names(dialect);
    }
    // Rows may end in more delimiters than the header only if all do. One that does so alone has
    // been shifted, by a stray delimiter, into its empty last cell.
    dialect.most_fields = std::max({dialect.width(), header.fields, sample->width()});
    dialect.fewest_fields = sample->width() > header.fields ? dialect.most_fields : dialect.width();
    if (dialect.width() == 1 && header.fields == 1) dialect.fewest_fields = 1;
    return dialect;
  }

 private:
  // Excel reads a first line of "sep=;" as the delimiter.
  void take_excel_hint() {
    const std::size_t end = text_.find_first_of("\r\n");
    if (end != 5 || !text_.starts_with("sep=") || format_.header_line > 0) return;
    if (std::string_view(",;\t|").find(text_[4]) == std::string_view::npos) return;
    if (!stated_) stated_ = text_[4];
    skipped_ = end + line_end_length(text_.substr(end));
    text_.remove_prefix(skipped_);
    ++first_line_;
  }

  std::unique_ptr<Sample> split_by(char delimiter) const {
    return std::make_unique<Sample>(text_, first_line_, delimiter, !format_.header_line);
  }

  std::unique_ptr<Sample> best_reading() const {
    const auto merit = [](const Sample& sample) {
      return std::tuple(-sample.cost(), sample.share_of_numbers(), sample.delimiter() == '\t');
    };
    std::unique_ptr<Sample> best;
    std::optional<char> rival;
    for (const char delimiter : {',', ';', '\t', '|'}) {
      if (text_.find(delimiter) == std::string_view::npos) continue;
      auto sample = split_by(delimiter);
      if (!sample->is_table() || (best && merit(*sample) < merit(*best))) continue;
      rival =
          best && merit(*sample) == merit(*best) ? std::optional(best->delimiter()) : std::nullopt;
      best = std::move(sample);
    }
    if (!best) return one_column();
    if (rival) {
      fail(best->header(), fmt::format("both {} and {} split the lines evenly; set {}.delimiter",
                                       describe_delimiter(*rival),
                                       describe_delimiter(best->delimiter()), format_.key));
    }
    return best;
  }

  // Commas in a single column are decimal marks if they make numbers, and otherwise a mistake.
  std::unique_ptr<Sample> one_column() const {
    auto whole = std::make_unique<Sample>(text_, first_line_, ';', false);
    if (whole->empty() || whole->share_of_numbers() > 0.5 || format_.decimal == ',') return whole;
    return std::make_unique<Sample>(text_, first_line_, ',', false);
  }

  void check_header(const Sample& sample) const {
    const SampleRow& header = sample.header();
    if (header.fields > limits::kTableColumns) {
      fail(header, fmt::format("{} columns are more than the limit of {}; use a matrix file",
                               with_commas(header.fields), with_commas(limits::kTableColumns)));
    }
    if (header.has_quote_fault) {
      fail(header, "a quote in the header is not closed where its name ends");
    }
    if (format_.header_line > 0 && header.line != format_.header_line) {
      throw InputError(fmt::format("{}:{}: this line is empty, but {}.header_line names it", path_,
                                   *format_.header_line, format_.key));
    }
    if (!format_.header_line && header.numbers == header.filled &&
        sample.header_looks_like_data() && !counts_from_zero(header)) {
      fail(header, fmt::format("expected column names but found numbers, such as {}; add a header, "
                               "or set {}.header_line to its line, or to 0 if there is none",
                               quote(header.cells.back()), format_.key));
    }
  }

  // These are the names that pandas gives to the columns of an array.
  static bool counts_from_zero(const SampleRow& header) {
    const std::size_t first = header.cells.front().empty() ? 1 : 0;
    for (std::size_t i = first; i < header.cells.size(); ++i) {
      if (header.cells[i] != std::to_string(i - first)) return false;
    }
    return true;
  }

  void refuse_repeated_names(const Dialect& dialect) const {
    std::unordered_map<std::string_view, Index> seen;
    for (Index field = 0; field < dialect.width(); ++field) {
      const std::string& name = dialect.names[field];
      const auto [earlier, is_new] = seen.emplace(name, field);
      if (is_new || name.empty()) continue;
      throw InputError(fmt::format(
          "{}:{}: duplicate column name {}, in columns {} and {}; rename one, or set "
          "{}.header_line if this line is not the header",
          path_, dialect.header_line, quote(name), earlier->second + 1, field + 1, format_.key));
    }
  }

  [[noreturn]] void fail(const SampleRow& row, std::string_view problem) const {
    throw InputError(fmt::format("{}:{}: {}", path_, row.line, problem));
  }

  std::string_view text_;
  Index first_line_;
  const std::string& path_;
  const TableFormat& format_;
  std::optional<char> stated_ = format_.delimiter;
  std::size_t skipped_ = 0;
};

}  // namespace

Dialect detect_dialect(std::string_view sample, Index first_line, const std::string& path,
                       const TableFormat& format) {
  return Detector(sample, first_line, path, format).detect();
}

std::string describe_delimiter(char delimiter) {
  return delimiter == '\t' ? "tab" : quote({&delimiter, 1});
}

}  // namespace lacuna::csv
