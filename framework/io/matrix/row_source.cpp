#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/io/file_limits.h>
#include <lacuna/io/matrix/row_source.h>

#include <fmt/core.h>

#include <cmath>

namespace lacuna::matrix_io {
namespace {

class RowsInMemory final : public RowSource {
 public:
  explicit RowsInMemory(MatrixData whole)
      : RowSource({.shape = whole.shape, .is_sparse = whole.is_sparse}), whole_(std::move(whole)) {}

 private:
  void read(Index first_row, MatrixData& rows) override {
    if (rows.rows() == info().rows()) {
      rows = std::move(whole_);
    } else if (!rows.is_sparse) {
      rows.dense = Matrix(whole_.dense.view().row_range(first_row, rows.rows()));
    } else {
      const SparseMatrix& all = whole_.sparse;
      for (Index row = first_row; row < first_row + rows.rows(); ++row) {
        for (Index at = all.starts[row]; at < all.starts[row + 1]; ++at) {
          rows.sparse.push(all.columns[at], all.values[at]);
        }
        rows.sparse.end_row();
      }
    }
  }

  MatrixData whole_;
};

}  // namespace

MatrixData RowSource::next(Index count) {
  MatrixData rows{info_};
  rows.shape.front() = count;
  if (rows.is_sparse) rows.sparse.cols = rows.cols();
  read(next_row_, rows);
  next_row_ += count;
  return rows;
}

std::unique_ptr<RowSource> rows_in_memory(MatrixData whole) {
  return std::make_unique<RowsInMemory>(std::move(whole));
}

void check_shape(const std::vector<Index>& shape, const std::string& name) {
  if (shape.empty() || shape.size() > 3) {
    throw InputError(
        fmt::format("{}: the array has {}; reshape it to [rows], [rows, columns] or "
                    "[rows, steps, features]",
                    name, count_of(std::ssize(shape), "dimension")));
  }
  const auto require_within = [&](Index extent, std::string_view what) {
    if (extent >= 0 && extent <= limits::kMatrixExtent) return;
    throw InputError(fmt::format("{}: the file claims {} {}, and the limit is {}; is it damaged?",
                                 name, with_commas(extent), what,
                                 with_commas(limits::kMatrixExtent)));
  };
  require_within(shape[0], "rows");
  Index cols = 1;
  for (const Index extent : std::span(shape).subspan(1)) {
    require_within(extent, "columns");
    require_within(cols *= extent, "columns");
  }
}

std::optional<float> to_float32(double value) {
  const auto rounded = static_cast<float>(value);
  if (std::isinf(rounded) && !std::isinf(value)) return std::nullopt;
  return rounded;
}

}  // namespace lacuna::matrix_io
