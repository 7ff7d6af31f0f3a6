#include <lacuna/core/memory_limit.h>
#include <lacuna/core/text.h>
#include <lacuna/io/matrix/line_reader.h>
#include <lacuna/io/matrix/row_source.h>
#include <lacuna/io/matrix/sparse_entries.h>

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace lacuna::matrix_io {
namespace {

class MatrixMarketParser {
 public:
  MatrixMarketParser(const InputFile& input, Repeats repeats)
      : input_(input), lines_(input), rules_{input.name(), repeats, 1} {}

  MatrixData parse() {
    read_banner();
    if (!next_data_line()) input_.fail("the file is cut off before the line that gives its size");
    info_.shape = {lines_.to_index(lines_.word(), "the number of rows")};
    if (!is_vector_) info_.shape.push_back(lines_.to_index(lines_.word(), "the number of columns"));
    check_shape(info_.shape, lines_.where());
    if (mirror_ != 0 && info_.rows() != info_.cols())
      lines_.fail("a symmetric matrix must be square");
    MatrixData result = info_.is_sparse ? read_entries() : read_array();
    if (next_data_line()) {
      lines_.fail(fmt::format("the header states {}, but more follow",
                              count_of(stated_, "entry", "entries")));
    }
    return result;
  }

 private:
  std::string keyword(const std::vector<std::string>& choices) {
    std::string word(lines_.word());
    for (char& c : word) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    if (std::ranges::find(choices, word) == choices.end()) {
      lines_.fail(fmt::format("the Matrix Market banner cannot have {} here; {}", quote(word),
                              suggest(word, choices)));
    }
    return word;
  }

  void read_banner() {
    if (!lines_.next_line()) input_.fail("the file is empty");
    keyword({"%%matrixmarket", "%matrixmarket"});
    is_vector_ = keyword({"matrix", "vector"}) == "vector";
    info_.is_sparse = keyword({"coordinate", "array"}) == "coordinate";
    const std::string field =
        keyword({"real", "double", "integer", "unsigned-integer", "pattern", "complex"});
    if (field == "complex") {
      lines_.fail("complex values cannot be used; save their real part or their magnitude");
    }
    is_pattern_ = field == "pattern";
    if (is_pattern_ && !info_.is_sparse) lines_.fail("an array cannot be a pattern");
    const std::string symmetry = keyword({"general", "symmetric", "hermitian", "skew-symmetric"});
    if (symmetry != "general") mirror_ = symmetry == "skew-symmetric" ? -1 : 1;
  }

  bool next_data_line() {
    while (lines_.next_line()) {
      if (!lines_.rest().starts_with('%')) return true;
    }
    return false;
  }

  void end_line() const {
    if (lines_.rest().empty() || lines_.rest().starts_with('%')) return;
    lines_.fail("expected the end of the line but found " + quote(lines_.rest()));
  }

  // Each entry takes two bytes or more, and gzip shrinks nothing by more than 1032 times.
  void expect_entries(Index count) {
    end_line();
    stated_ = count;
    if (count > input_.size() / 2 * (input_.is_gzip() ? 1032 : 1)) cut_off();
  }

  void start_entry() {
    if (!next_data_line()) cut_off();
  }

  [[noreturn]] void cut_off() const {
    lines_.fail(fmt::format("the file is cut off: its header states {}, and fewer follow",
                            count_of(stated_, "entry", "entries")));
  }

  Index position(std::string_view axis, Index extent) {
    const Index index = lines_.to_index(lines_.word(), axis);
    if (index < 1 || index > extent) {
      lines_.fail(
          fmt::format("{} is out of range for {}, which runs from 1 to {}", index, axis, extent));
    }
    return index - 1;
  }

  MatrixData read_entries() {
    expect_entries(lines_.to_index(lines_.word(), "the number of entries"));
    SparseEntries entries;
    entries.reserve(info_.rows(), mirror_ == 0 ? stated_ : 2 * stated_, input_.name());
    for (Index i = 0; i < stated_; ++i) {
      start_entry();
      const Index row = position("a row's index", info_.rows());
      const Index col = is_vector_ ? 0 : position("a column's index", info_.cols());
      const float value = is_pattern_ ? 1 : lines_.to_value(lines_.word());
      end_line();
      entries.push(row, col, value);
      if (mirror_ != 0 && row != col) entries.push(col, row, mirror_ * value);
    }
    return entries.assemble(info_.shape, rules_);
  }

  // Values come column by column; with symmetry, only from the diagonal or below it.
  MatrixData read_array() {
    const Index rows = info_.rows();
    const Index cols = info_.cols();
    if (rows == 0 || cols == 0) lines_.fail("the array is empty");
    const Index below = mirror_ < 0 ? 1 : 0;
    expect_entries(mirror_ == 0 ? rows * cols : (rows - below) * (rows - below + 1) / 2);
    require_memory(static_cast<double>(rows * cols) * sizeof(float), input_.name() + ": the array",
                   "save it as .npy, which is mapped");
    Matrix values(rows, cols);
    for (Index col = 0; col < cols; ++col) {
      for (Index row = mirror_ == 0 ? 0 : col + below; row < rows; ++row) {
        start_entry();
        values(row, col) = lines_.to_value(lines_.word());
        end_line();
        if (mirror_ != 0) values(col, row) = mirror_ * values(row, col);
      }
    }
    return {info_, std::move(values)};
  }

  const InputFile& input_;
  LineReader lines_;
  EntryRules rules_;
  MatrixInfo info_;
  bool is_vector_ = false;
  bool is_pattern_ = false;
  float mirror_ = 0;  // the factor from an entry to its image across the diagonal
  Index stated_ = 0;
};

}  // namespace

std::unique_ptr<RowSource> open_matrix_market(const InputFile& input, const MatrixFormat& format) {
  return rows_in_memory(MatrixMarketParser(input, format.repeats).parse());
}

}  // namespace lacuna::matrix_io
