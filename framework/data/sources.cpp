#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/data/sources.h>

#include <fmt/core.h>

namespace lacuna {
namespace {

constexpr std::string_view kMemoryScheme = "memory:";

template <class Map>
const auto& held_in_memory(const Map& held, const std::string& path, std::string_view kind) {
  const auto found = held.find(path);
  if (found == held.end()) {
    throw InputError(fmt::format("{} is not a {} that this program has in memory; give a file",
                                 quote(path), kind));
  }
  return found->second;
}

}  // namespace

bool Sources::is_in_memory(std::string_view path) { return path.starts_with(kMemoryScheme); }

bool Sources::is_matrix(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  return is_in_memory(path) ? matrices_.contains(path) : is_matrix_path(path);
}

std::string Sources::add(const std::string& name, Table table) {
  const std::scoped_lock lock(mutex_);
  auto shared = std::make_shared<const Table>(std::move(table));
  return tables_.insert_or_assign(std::string(kMemoryScheme) + name, shared).first->first;
}

std::string Sources::add(const std::string& name, MatrixData matrix) {
  if (matrix.is_sparse) matrix.sparse.validate();
  const ConstMatrixView dense = matrix.dense.view();
  if (matrix.shape.empty() || matrix.shape.size() > 3 ||
      matrix.rows() != (matrix.is_sparse ? matrix.sparse.rows() : dense.rows) ||
      matrix.cols() != (matrix.is_sparse ? matrix.sparse.cols : dense.cols)) {
    throw InputError(
        fmt::format("the shape of the matrix {} does not fit its values", quote(name)));
  }
  const std::scoped_lock lock(mutex_);
  const std::string path = std::string(kMemoryScheme) + name;
  return matrices_.insert_or_assign(path, std::move(matrix)).first->first;
}

std::string Sources::add(const std::string& name, Matrix matrix) {
  MatrixData data;
  data.shape = {matrix.rows(), matrix.cols()};
  data.dense = std::move(matrix);
  return add(name, std::move(data));
}

std::string Sources::add(const std::string& name, SparseMatrix matrix) {
  MatrixData data;
  data.shape = {matrix.rows(), matrix.cols};
  data.is_sparse = true;
  data.sparse = std::move(matrix);
  return add(name, std::move(data));
}

std::shared_ptr<const Table> Sources::one_table(const std::string& path, const TableFormat& format,
                                                Executor& executor) {
  if (is_in_memory(path)) return held_in_memory(tables_, path, "table");
  auto& table = tables_[fmt::format("{}\n{}{}{} {} {}", path, format.delimiter.value_or('?'),
                                    format.decimal.value_or('?'), format.follows_decimal_commas,
                                    format.encoding ? static_cast<int>(*format.encoding) : -1,
                                    format.header_line.value_or(-1))];
  if (!table) table = std::make_shared<const Table>(read_table(path, format, executor));
  return table;
}

std::shared_ptr<const Table> Sources::table(std::span<const std::string> paths,
                                            const TableFormat& format, Executor& executor) {
  const std::scoped_lock lock(mutex_);
  auto first = one_table(paths.front(), format, executor);
  if (paths.size() == 1) return first;
  auto joined = std::make_shared<Table>(*first);
  for (const auto& path : paths.subspan(1)) joined->append(*one_table(path, format, executor));
  joined->settle_decimals_together();
  return joined;
}

MatrixData Sources::matrix(const std::string& path, MatrixFormat format) {
  const std::scoped_lock lock(mutex_);
  if (is_in_memory(path)) return held_in_memory(matrices_, path, "matrix");
  format.map_from_bytes = settings_.map_from_bytes;
  if (!settings_.keeps_matrices) return read_matrix(path, format);
  const std::string key =
      fmt::format("{}\n{} {} {}", path, static_cast<int>(format.repeats),
                  format.svmlight_cols.value_or(-1), format.svmlight_base.value_or(-1));
  if (!matrices_.contains(key)) matrices_.emplace(key, read_matrix(path, format));
  return matrices_.at(key);
}

std::vector<double> Sources::vector(const std::string& path) {
  if (!is_in_memory(path)) return read_vector(path);
  const MatrixData data = matrix(path);
  if (data.is_sparse || data.cols() != 1) {
    throw InputError(fmt::format("{}: expected a dense array of one value a row", path));
  }
  std::vector<double> values(data.rows());
  for (Index row = 0; row < data.rows(); ++row) values[row] = data.dense.view()(row, 0);
  return values;
}

SparseMatrix Sources::derived(const std::string& key, FunctionRef<SparseMatrix()> make) {
  if (!settings_.keeps_matrices) return make();
  const std::scoped_lock lock(mutex_);
  if (!derived_.contains(key)) derived_.emplace(key, make());
  return derived_.at(key);
}

bool Sources::is_mapped(const MatrixData& matrix) const {
  return !matrix.is_sparse &&
         matrix.dense.view().size() * Index{sizeof(float)} >= settings_.map_from_bytes;
}

}  // namespace lacuna
