#include <lacuna/core/error.h>
#include <lacuna/core/memory_limit.h>
#include <lacuna/io/matrix/npy_stream.h>

#include <fmt/core.h>

namespace lacuna::matrix_io {
namespace {

constexpr Index kValuesInPiece = Index{1} << 22;

SharedMatrix map_floats(const InputFile& file, Index offset, Index rows, Index cols) {
  Mapping mapping = file.map();
  return {{reinterpret_cast<const float*>(mapping.bytes.data() + offset), rows, cols},
          std::move(mapping.owner)};
}

class DenseRows final : public RowSource {
 public:
  DenseRows(NpyStream array, const InputFile* file, const MatrixFormat& format)
      : RowSource({.shape = array.header().shape}),
        array_(std::move(array)),
        map_from_bytes_(
            std::min(static_cast<double>(format.map_from_bytes), memory_limit_bytes() / 4)) {
    if (file != nullptr) {
      file_ = *file;
      offset_ = array_.header().data_offset;
    } else if (is_by_column()) {
      unpack();
    }
  }

 private:
  bool is_by_column() const { return array_.header().is_fortran && info().cols() > 1; }
  bool is_large(Index bytes) const {
    return bytes > 0 && static_cast<double>(bytes) >= map_from_bytes_;
  }

  // A row's values lie far apart, and an archive's member can only be read in order.
  void unpack() {
    constexpr Index kMostInMemory = Index{16} << 20;
    const NpyHeader& header = array_.header();
    if (header.items * header.item_bytes <= kMostInMemory) {
      unpacked_ = array_.read_stored(header.items);
      file_.emplace(unpacked_, array_.name());
    } else {
      ScratchFile scratch;
      for (Index done = 0; done < header.items; done += kValuesInPiece) {
        scratch.write(array_.read_stored(std::min(kValuesInPiece, header.items - done)));
      }
      file_ = std::move(scratch).finish(array_.name());
    }
    array_.finish();
  }

  void read(Index first_row, MatrixData& rows) override {
    const NpyHeader& header = array_.header();
    const bool is_large_whole =
        rows.rows() == info().rows() && is_large(header.items * Index{sizeof(float)});
    const bool is_as_in_memory = header.kind == 'f' && header.item_bytes == sizeof(float) &&
                                 !header.is_swapped && !is_by_column() &&
                                 offset_ % Index{alignof(float)} == 0;
    if (!is_large_whole) {
      rows.dense = load(first_row, rows.rows());
    } else if (is_as_in_memory && file_ && file_->file() != nullptr) {
      rows.dense = map_floats(*file_, offset_, rows.rows(), rows.cols());
    } else {
      rows.dense = map_floats(convert_to_scratch(), 0, rows.rows(), rows.cols());
    }
  }

  InputFile convert_to_scratch() {
    ScratchFile scratch;
    const Index step = ceil_div(kValuesInPiece, info().cols());
    for (Index row = 0; row < info().rows(); row += step) {
      const Matrix piece = load(row, std::min(step, info().rows() - row));
      scratch.write({reinterpret_cast<const char*>(piece.data()), piece.values().size_bytes()});
    }
    return std::move(scratch).finish(array_.name());
  }

  Matrix load(Index first_row, Index count) {
    const Index cols = info().cols();
    require_memory(static_cast<double>(count * cols) * sizeof(float),
                   fmt::format("{}: a piece of shape [{}, {}]", array_.name(), count, cols),
                   "use fewer columns");
    Matrix rows(count, cols);
    if (is_by_column()) {
      // So few rows stay in cache while all their columns are written.
      constexpr Index kRowsAtOnce = 2048;
      for (Index row = 0; row < count; row += kRowsAtOnce) {
        gather(first_row + row, rows.view().row_range(row, std::min(kRowsAtOnce, count - row)));
      }
    } else {
      array_.read(rows.values());
      if (first_row + count == info().rows()) array_.finish();
    }
    return rows;
  }

  void gather(Index first_row, MatrixView out) const {
    const NpyHeader& header = array_.header();
    const Index steps = header.shape[1];
    const Index features = out.cols / steps;
    std::string stored(out.rows * header.item_bytes, '\0');
    std::vector<float> values(out.rows);
    for (Index column = 0; column < out.cols; ++column) {
      file_->read_at(offset_ + (column * info().rows() + first_row) * header.item_bytes, stored);
      decode_npy(header, stored.data(), std::span(values), array_.name());
      const Index target = column % steps * features + column / steps;
      for (Index row = 0; row < out.rows; ++row) out(row, target) = values[row];
    }
  }

  NpyStream array_;
  double map_from_bytes_;
  std::string unpacked_;
  std::optional<InputFile> file_;  // holds the stored values from `offset_`
  Index offset_ = 0;
};

}  // namespace

std::unique_ptr<RowSource> open_dense(NpyStream array, const InputFile* file,
                                      const MatrixFormat& format) {
  const std::vector<Index>& shape = array.header().shape;
  check_shape(shape, array.name());
  if (std::find(shape.begin() + 1, shape.end(), 0) != shape.end()) {
    throw InputError(array.name() + ": the array has no columns");
  }
  return std::make_unique<DenseRows>(std::move(array), file, format);
}

std::unique_ptr<RowSource> open_npy(const InputFile& input, const MatrixFormat& format) {
  return open_dense(NpyStream(input), &input, format);
}

}  // namespace lacuna::matrix_io
