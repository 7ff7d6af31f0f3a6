#pragma once

#include <lacuna/core/function_ref.h>
#include <lacuna/io/matrix_file.h>
#include <lacuna/io/table.h>

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

namespace lacuna {

/// Reads each file once, and stands in for files with data in memory. Threads may share it.
class Sources {
 public:
  struct Settings {
    /// Without this a matrix is handed over and forgotten, which saves a copy in a single load.
    bool keeps_matrices = true;
    /// A dense matrix of this size is mapped from its file, and never copied.
    Index map_from_bytes = MatrixFormat{}.map_from_bytes;
  };

  Sources() = default;
  explicit Sources(Settings settings) : settings_(settings) {}

  /// These return `memory:NAME`, which a config or an Input may give wherever it gives a path.
  std::string add(const std::string& name, Table table);
  std::string add(const std::string& name, MatrixData matrix);
  std::string add(const std::string& name, Matrix matrix);
  std::string add(const std::string& name, SparseMatrix matrix);
  static bool is_in_memory(std::string_view path);
  /// Whether a path is that of a matrix, by its ending or by what was added.
  bool is_matrix(const std::string& path);

  std::shared_ptr<const Table> table(std::span<const std::string> paths, const TableFormat& format,
                                     Executor& executor);
  MatrixData matrix(const std::string& path, MatrixFormat format = {});
  /// One value a row, unrounded if it comes from a file.
  std::vector<double> vector(const std::string& path);
  /// A costly result, which `make` is asked for once for each key.
  SparseMatrix derived(const std::string& key, FunctionRef<SparseMatrix()> make);

  /// Whether a dense matrix is too large to copy.
  bool is_mapped(const MatrixData& matrix) const;

 private:
  std::shared_ptr<const Table> one_table(const std::string& path, const TableFormat& format,
                                         Executor& executor);

  Settings settings_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<const Table>> tables_;
  std::map<std::string, MatrixData> matrices_;
  std::map<std::string, SparseMatrix> derived_;
};

}  // namespace lacuna
