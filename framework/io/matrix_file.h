#pragma once

#include <lacuna/core/matrix.h>
#include <lacuna/core/sparse_matrix.h>

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lacuna {

/// What becomes of a cell that a sparse file stores twice.
enum class Repeats {
  sum,     ///< As SciPy does: right for features.
  refuse,  ///< Right for labels.
};

struct MatrixFormat {
  Repeats repeats = Repeats::sum;
  /// svmlight states no width. Given one, entries beyond it are left out and counted.
  std::optional<Index> svmlight_cols;
  /// The index of svmlight's first column, 0 or 1. If not given, it is 0 when the file uses that
  /// index. Keep the training file's with the model: a few rows to predict seldom show it.
  std::optional<Index> svmlight_base;
  /// Dense arrays of this many bytes or more stay on disk, and are mapped read-only.
  Index map_from_bytes = Index{256} << 20;
};

/// What a matrix file holds, apart from its values.
struct MatrixInfo {
  /// [rows], [rows, cols] or [rows, steps, features].
  std::vector<Index> shape;
  bool is_sparse = false;
  std::optional<Index> svmlight_base;  ///< Set for svmlight alone.
  Index entries_left_out = 0;          ///< Those beyond `svmlight_cols`.

  Index rows() const { return shape.front(); }
  /// The values in a row: 1 for a vector, and steps times features for a sequence.
  Index cols() const;
};

/// Values as float32. NaN and infinity are passed on; a finite value too large for float32 is
/// refused.
struct MatrixData : MatrixInfo {
  SharedMatrix dense;   ///< [rows(), cols()], unless `is_sparse`.
  SparseMatrix sparse;  ///< If `is_sparse`. Stored zeros are kept.
};

/// Whether a path ends in .npy, .npz, .mtx, .svm, .svmlight or .libsvm, or in one of them and .gz.
bool is_matrix_path(std::string_view path);

/// Reads a NumPy, SciPy, Matrix Market or svmlight file, whichever its content shows it to be.
MatrixData read_matrix(const std::string& path, const MatrixFormat& format = {});

/// Reads a file's bytes from memory. Messages call it `name`.
MatrixData parse_matrix(std::string_view bytes, const std::string& name,
                        const MatrixFormat& format = {});

/// Reads a NumPy array of one value a row without rounding it to float32: folds, groups, times.
std::vector<double> read_vector(const std::string& path);

/// Reads a matrix a few rows at a time, and gives the values that `read_matrix` would.
///
/// Memory is bounded for dense NumPy arrays, CSR and svmlight. CSC, COO and Matrix Market do not
/// store whole rows together, and are read at once.
class MatrixReader {
 public:
  explicit MatrixReader(const std::string& path, const MatrixFormat& format = {});
  MatrixReader(MatrixReader&&) noexcept;
  MatrixReader& operator=(MatrixReader&&) noexcept;
  ~MatrixReader();

  /// Describes the whole file.
  const MatrixInfo& info() const;
  /// The next `count` rows, fewer at the end, and then nothing.
  std::optional<MatrixData> next(Index count);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lacuna
