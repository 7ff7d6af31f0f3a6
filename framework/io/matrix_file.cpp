#include <lacuna/core/error.h>
#include <lacuna/core/memory_limit.h>
#include <lacuna/core/text.h>
#include <lacuna/io/matrix/line_reader.h>
#include <lacuna/io/matrix/npz_archive.h>
#include <lacuna/io/matrix_file.h>

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace lacuna {
namespace {

using matrix_io::NpyStream;
using matrix_io::RowSource;

enum class MatrixKind { npy, npz, matrix_market, svmlight };

std::optional<MatrixKind> kind_by_name(std::string_view path) {
  std::string name(path);
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (name.ends_with(".gz")) name.resize(name.size() - 3);
  if (name.ends_with(".npy")) return MatrixKind::npy;
  if (name.ends_with(".npz")) return MatrixKind::npz;
  if (name.ends_with(".mtx")) return MatrixKind::matrix_market;
  if (name.ends_with(".svm") || name.ends_with(".svmlight") || name.ends_with(".libsvm")) {
    return MatrixKind::svmlight;
  }
  return std::nullopt;
}

MatrixKind kind_of(const InputFile& input) {
  std::string start;
  input.stream()->append_to(start, 6);
  if (start.empty()) input.fail("the file is empty");
  if (start == "\x93NUMPY") return MatrixKind::npy;
  if (start.starts_with("PK\x03\x04") || start.starts_with("PK\x05\x06")) return MatrixKind::npz;
  if (start.starts_with('\x80')) {
    input.fail(fmt::format(
        "this is a pickle, and reading one can run any code. If you trust it, convert it in "
        "Python: np.save('plain.npy', np.asarray(np.load('{}', allow_pickle=True), "
        "dtype='float32'))",
        input.name()));
  }
  const auto named = kind_by_name(input.name());
  if (named == MatrixKind::npy || named == MatrixKind::npz) {
    input.fail("this is not a NumPy file, or its start is damaged: it begins " + quote(start));
  }
  if (named) return *named;

  matrix_io::LineReader lines(input);
  constexpr int kLinesToTry = 100;
  for (int i = 0; i < kLinesToTry && lines.next_line(); ++i) {
    if (lines.rest().starts_with('%')) return MatrixKind::matrix_market;
    if (lines.rest().find(':') != std::string_view::npos) return MatrixKind::svmlight;
  }
  input.fail("this is not a .npy, .npz, Matrix Market or svmlight file");
}

// NumPy's formats need their true size, and to be read out of order.
InputFile decompressed(const InputFile& input) {
  if (!input.is_gzip()) return input;
  InputFile plain = spool(*input.stream(), input.name());
  if (plain.is_gzip()) input.fail("the file is gzipped twice; unpack it");
  return plain;
}

std::unique_ptr<RowSource> open_rows(const InputFile& input, const MatrixFormat& format) {
  const MatrixKind kind = kind_of(input);
  if (kind == MatrixKind::npy) return matrix_io::open_npy(decompressed(input), format);
  if (kind == MatrixKind::npz) return matrix_io::open_npz(decompressed(input), format);
  if (kind == MatrixKind::matrix_market) return matrix_io::open_matrix_market(input, format);
  return matrix_io::open_svmlight(input, format);
}

MatrixData read_all_rows(const InputFile& input, const MatrixFormat& format) {
  try {
    const auto source = open_rows(input, format);
    return source->next(source->rows_left());
  } catch (const std::bad_alloc&) {
    input.fail("the matrix does not fit within this process's memory limit; use fewer rows");
  }
}

std::vector<double> read_exact_vector(NpyStream array) {
  matrix_io::check_shape(array.header().shape, array.name());
  if (const MatrixInfo info{.shape = array.header().shape}; info.cols() != 1) {
    throw InputError(fmt::format("{}: expected one value a row, but the shape is [{}, {}]",
                                 array.name(), info.rows(), info.cols()));
  }
  require_memory(static_cast<double>(array.header().items) * sizeof(double), array.name(),
                 "is it the right file?");
  std::vector<double> values(array.header().items);
  array.read(std::span(values));
  array.finish();
  return values;
}

}  // namespace

Index MatrixInfo::cols() const {
  return std::accumulate(shape.begin() + 1, shape.end(), Index{1}, std::multiplies{});
}

bool is_matrix_path(std::string_view path) { return kind_by_name(path).has_value(); }

MatrixData read_matrix(const std::string& path, const MatrixFormat& format) {
  return read_all_rows(InputFile::open(path), format);
}

MatrixData parse_matrix(std::string_view bytes, const std::string& name,
                        const MatrixFormat& format) {
  return read_all_rows(InputFile(bytes, name), format);
}

std::vector<double> read_vector(const std::string& path) {
  const InputFile input = InputFile::open(path);
  const MatrixKind kind = kind_of(input);
  if (kind == MatrixKind::npy) return read_exact_vector(NpyStream(decompressed(input)));
  if (kind == MatrixKind::npz) {
    const matrix_io::NpzArchive archive(decompressed(input));
    if (!archive.is_sparse()) return read_exact_vector(archive.open_only_array());
  }
  input.fail("expected a dense NumPy array of one value a row; save one with np.save");
}

struct MatrixReader::State {
  std::unique_ptr<RowSource> source;
};

MatrixReader::MatrixReader(const std::string& path, const MatrixFormat& format)
    : state_(std::make_unique<State>(State{open_rows(InputFile::open(path), format)})) {}
MatrixReader::MatrixReader(MatrixReader&&) noexcept = default;
MatrixReader& MatrixReader::operator=(MatrixReader&&) noexcept = default;
MatrixReader::~MatrixReader() = default;

const MatrixInfo& MatrixReader::info() const { return state_->source->info(); }

std::optional<MatrixData> MatrixReader::next(Index count) {
  count = std::min(count, state_->source->rows_left());
  if (count <= 0) return std::nullopt;
  return state_->source->next(count);
}

}  // namespace lacuna
