#include <lacuna/core/text.h>
#include <lacuna/io/file_limits.h>
#include <lacuna/io/matrix/line_reader.h>
#include <lacuna/io/matrix/row_source.h>
#include <lacuna/io/matrix/sparse_entries.h>

#include <fmt/core.h>

#include <algorithm>

namespace lacuna::matrix_io {
namespace {

// Reads lines of the form `label qid:7 index:value index:value # comment` for their features.
class SvmlightLines {
 public:
  explicit SvmlightLines(const InputFile& input) : lines_(input) {}

  // Calls `visit(index, value)` for each entry of the next row. Returns false at the end.
  template <class Visit>
  bool read_row(Visit visit) {
    if (!next_row()) return false;
    for (bool is_first = true;; is_first = false) {
      std::string_view word = lines_.word();
      const bool has_comment = word.find('#') != std::string_view::npos;
      word = word.substr(0, word.find('#'));
      const std::size_t colon = word.find(':');
      if (colon == std::string_view::npos) {
        const bool is_label =
            is_first && word.find_first_not_of("0123456789+-.,eEnNaA") == std::string_view::npos;
        if (!word.empty() && !is_label) {
          lines_.fail("expected index:value, after a numeric label, but found " + quote(word));
        }
      } else if (!word.starts_with("qid:")) {
        const Index index = lines_.to_index(word.substr(0, colon), "a feature's index");
        if (index >= limits::kMatrixExtent) {
          lines_.fail(fmt::format("the index {} is beyond the limit of {} columns", index,
                                  with_commas(limits::kMatrixExtent)));
        }
        visit(index, lines_.to_value(word.substr(colon + 1)));
      }
      if (word.empty() || has_comment) return true;
    }
  }

  std::optional<Index> base_in_comment() const { return base_in_comment_; }
  [[noreturn]] void fail(std::string_view problem) const { lines_.fail(problem); }

 private:
  bool next_row() {
    while (lines_.next_line()) {
      const std::string_view line = lines_.rest();
      if (!line.starts_with('#')) return true;
      // scikit-learn writes these.
      if (line == "# Column indices are zero-based") base_in_comment_ = 0;
      if (line == "# Column indices are one-based") base_in_comment_ = 1;
    }
    return false;
  }

  LineReader lines_;
  std::optional<Index> base_in_comment_;
};

// What a first pass over the file finds.
struct SvmlightCensus {
  MatrixInfo info{.is_sparse = true};
  Index entries = 0;
};

SvmlightCensus take_census(const InputFile& input, const MatrixFormat& format) {
  SvmlightCensus census;
  SvmlightLines lines(input);
  const Index width = format.svmlight_cols.value_or(limits::kMatrixExtent);
  Index rows = 0;
  Index highest = 0;
  Index at_width = 0;
  Index above_width = 0;
  bool has_zero = false;
  const auto count = [&](Index index, float) {
    if (index == 0 && format.svmlight_base == 1) {
      lines.fail("the index 0 occurs, but features count from 1 here, as in the training file");
    }
    ++census.entries;
    has_zero = has_zero || index == 0;
    highest = std::max(highest, index);
    at_width += index == width ? 1 : 0;
    above_width += index > width ? 1 : 0;
  };
  while (lines.read_row(count)) ++rows;
  if (census.entries == 0 && (rows == 0 || !format.svmlight_cols)) {
    input.fail("the file holds no svmlight features, which are written as index:value");
  }

  std::optional<Index> base = format.svmlight_base;
  if (!base) base = has_zero ? 0 : lines.base_in_comment();
  if (!base && format.svmlight_cols && census.entries > 0 && highest != width) {
    input.fail(
        "nothing shows whether the indices count from 0 or 1; start the file with the line "
        "'# Column indices are zero-based', or one-based");
  }
  const Index first = base.value_or(1);
  census.info.svmlight_base = first;
  census.info.shape = {rows, format.svmlight_cols.value_or(highest + 1 - first)};
  census.info.entries_left_out = above_width + (first == 0 ? at_width : 0);
  check_shape(census.info.shape, input.name());
  return census;
}

class SvmlightRows final : public RowSource {
 public:
  SvmlightRows(const InputFile& input, const SvmlightCensus& census, Repeats repeats)
      : RowSource(census.info),
        lines_(input),
        rules_{input.name(), repeats, census.info.svmlight_base.value_or(1)},
        entries_(census.entries) {}

 private:
  void read(Index first_row, MatrixData& rows) override {
    SparseMatrix& out = rows.sparse;
    if (rows.rows() == info().rows()) {
      require_sparse_memory(rows.rows(), entries_, rules_.name);
      out.columns.reserve(entries_);
      out.values.reserve(entries_);
    }
    out.starts.reserve(rows.rows() + 1);
    const auto keep = [&](Index index, float value) {
      const Index column = index - rules_.base;
      if (column >= 0 && column < out.cols) out.push(column, value);
    };
    while (out.rows() < rows.rows()) {
      if (!lines_.read_row(keep)) lines_.fail("the file changed while it was being read");
      out.end_row();
    }
    make_canonical(out, rules_, first_row);
  }

  SvmlightLines lines_;
  EntryRules rules_;
  Index entries_;
};

}  // namespace

std::unique_ptr<RowSource> open_svmlight(const InputFile& input, const MatrixFormat& format) {
  return std::make_unique<SvmlightRows>(input, take_census(input, format), format.repeats);
}

}  // namespace lacuna::matrix_io
