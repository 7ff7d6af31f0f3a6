#pragma once

#include <lacuna/compute/isa.h>
#include <lacuna/core/function_ref.h>
#include <lacuna/core/matrix.h>

#include <array>
#include <memory>

namespace lacuna {

struct Kernels;
class ProductCache;

/// A matrix product `c = a b`, in which either factor may be read transposed.
struct Product {
  ConstMatrixView a;
  ConstMatrixView b;
  MatrixView c;
  bool transpose_a = false;
  bool transpose_b = false;
  bool accumulate = false;  ///< Add to `c` instead of replacing it.

  Index depth() const { return transpose_a ? a.rows : a.cols; }
};

/// A rectangle of a matrix.
struct Tile {
  Index first_row = 0;
  Index rows = 0;
  Index first_col = 0;
  Index cols = 0;

  template <class T>
  BasicMatrixView<T> of(BasicMatrixView<T> matrix) const {
    return matrix.row_range(first_row, rows).col_range(first_col, cols);
  }
};

/// What one thread uses while it runs a shard.
class Worker {
 public:
  explicit Worker(Isa isa);
  Worker(Worker&&) noexcept;
  Worker& operator=(Worker&&) noexcept;
  ~Worker();

  Isa isa() const { return isa_; }
  const Kernels& kernels() const { return *kernels_; }

  /// Runs a product on this thread alone.
  void multiply(const Product& product);

  /// One of four buffers with unspecified contents, valid until the shard ends.
  MatrixView scratch(int which, Index rows, Index cols);

 private:
  Isa isa_;
  const Kernels* kernels_;
  std::unique_ptr<ProductCache> products_;
  std::array<Matrix, 4> scratch_;
};

/// The threads that work runs on. It serves one caller at a time, and calls do not nest.
///
/// Work is cut into shards by its shape and never by the number of threads, so results have the
/// same bits at any thread count. Denormals are flushed to zero within a shard; the calling
/// thread's floating-point and OpenMP settings are left as they were.
class Executor {
 public:
  /// With 0 threads, uses every core that the process may run on.
  explicit Executor(int threads = 0, Isa isa = best_isa());
  Executor(Executor&&) noexcept;
  Executor& operator=(Executor&&) noexcept;
  ~Executor();

  int threads() const;
  Isa isa() const;

  /// Calls `body(shard, worker)` for every shard below `shards`, in parallel. If some throw, the
  /// exception of the lowest shard is passed on.
  void for_each(Index shards, FunctionRef<void(Index, Worker&)> body);

  /// Calls `body(begin, end, worker)` on ranges that cover `count` items, each of which costs about
  /// `item_cost` element operations. Work too small to repay a fork is one range.
  void for_ranges(Index count, Index item_cost, FunctionRef<void(Index, Index, Worker&)> body);

  /// Runs a product in parallel tiles. `finish` sees each tile of `c` while it is still in cache.
  void multiply(const Product& product, FunctionRef<void(const Tile&, Worker&)> finish = {});

 private:
  struct Team;
  std::unique_ptr<Team> team_;
};

}  // namespace lacuna
