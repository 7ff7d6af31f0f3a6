#include <lacuna/compute/executor.h>
#include <lacuna/compute/kernels.h>
#include <lacuna/compute/product_cache.h>
#include <lacuna/core/error.h>

#include <fmt/core.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <optional>
#include <vector>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace lacuna {
namespace {

constexpr int kMostThreads = 1024;
// Element operations in a shard: a few microseconds' worth, which is what a fork costs.
constexpr Index kShardCost = Index{1} << 15;
constexpr Index kMostShards = 256;

// Decaying optimizer slots reach the denormal range, where arithmetic is many times slower.
class FlushDenormals {
 public:
  FlushDenormals() : saved_(read()) { write(saved_ | kFlushBits); }
  ~FlushDenormals() { write(saved_); }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
#if defined(__x86_64__)
  static constexpr std::uint64_t kFlushBits = 0x8040;  // MXCSR's FTZ and DAZ
  static std::uint64_t read() { return _mm_getcsr(); }
  static void write(std::uint64_t state) { _mm_setcsr(static_cast<unsigned>(state)); }
#elif defined(__aarch64__)
  static constexpr std::uint64_t kFlushBits = 1U << 24;  // FPCR's FZ
  static std::uint64_t read() {
    std::uint64_t state = 0;
    asm volatile("mrs %0, fpcr" : "=r"(state));
    return state;
  }
  static void write(std::uint64_t state) { asm volatile("msr fpcr, %0" : : "r"(state)); }
#else
  static constexpr std::uint64_t kFlushBits = 0;
  static std::uint64_t read() { return 0; }
  static void write(std::uint64_t) {}
#endif

  std::uint64_t saved_;
};

// The size of the tiles that a product is cut into.
Tile tile_shape(Index rows, Index cols, Index depth) {
  constexpr Index kLeastTileWork = Index{1} << 21;  // multiply-adds
  constexpr Index kLargestSide = 256;
  constexpr Index kSmallestSide = 64;
  constexpr Index kEnoughTiles = 4;
  Tile tile{.rows = rows, .cols = cols};
  while (tile.rows * tile.cols * depth >= 2 * kLeastTileWork) {
    const Index longer = std::max(tile.rows, tile.cols);
    const Index tiles = ceil_div(rows, tile.rows) * ceil_div(cols, tile.cols);
    if (longer <= kSmallestSide || (longer <= kLargestSide && tiles >= kEnoughTiles)) break;
    Index& side = tile.cols >= tile.rows ? tile.cols : tile.rows;
    side = round_up(ceil_div(side, 2), &side == &tile.cols ? 64 : 16);
  }
  return tile;
}

}  // namespace

Worker::Worker(Isa isa)
    : isa_(isa), kernels_(&kernels_for(isa)), products_(std::make_unique<ProductCache>()) {}
Worker::Worker(Worker&&) noexcept = default;
Worker& Worker::operator=(Worker&&) noexcept = default;
Worker::~Worker() = default;

void Worker::multiply(const Product& product) { products_->run(product); }

MatrixView Worker::scratch(int which, Index rows, Index cols) {
  Matrix& buffer = scratch_.at(which);
  buffer.resize(rows, cols);
  return buffer;
}

struct Executor::Team {
  std::vector<Worker> workers;
  std::optional<tbb::global_control> beyond_cores;
  tbb::task_arena arena;
};

Executor::Executor(int threads, Isa isa) : team_(std::make_unique<Team>()) {
  if (threads < 0 || threads > kMostThreads) {
    throw InputError(fmt::format("cannot run on {} threads; give 1 to {}, or 0 for all cores",
                                 threads, kMostThreads));
  }
  const int cores = tbb::info::default_concurrency();
  if (threads == 0) threads = cores;
  if (threads > cores) {
    team_->beyond_cores.emplace(tbb::global_control::max_allowed_parallelism, threads);
  }
  if (threads > 1) team_->arena.initialize(threads);
  for (int i = 0; i < threads; ++i) team_->workers.emplace_back(isa);
}

Executor::Executor(Executor&&) noexcept = default;
Executor& Executor::operator=(Executor&&) noexcept = default;
Executor::~Executor() = default;

int Executor::threads() const { return static_cast<int>(team_->workers.size()); }
Isa Executor::isa() const { return team_->workers.front().isa(); }

void Executor::for_each(Index shards, FunctionRef<void(Index, Worker&)> body) {
  const Index lanes = std::min<Index>(shards, threads());
  if (lanes <= 1) {
    const FlushDenormals flush;
    for (Index shard = 0; shard < shards; ++shard) body(shard, team_->workers.front());
    return;
  }
  std::atomic<Index> next_shard = 0;
  std::mutex failure_mutex;
  std::exception_ptr failure;
  Index failed_shard = shards;
  const auto run_lane = [&](Index lane) {
    const FlushDenormals flush;
    for (Index shard = next_shard++; shard < shards; shard = next_shard++) {
      try {
        body(shard, team_->workers[lane]);
      } catch (...) {
        next_shard = shards;
        const std::scoped_lock lock(failure_mutex);
        if (shard < failed_shard) {
          failed_shard = shard;
          failure = std::current_exception();
        }
      }
    }
  };
  team_->arena.execute(
      [&] { tbb::parallel_for(Index{0}, lanes, run_lane, tbb::simple_partitioner()); });
  if (failure) std::rethrow_exception(failure);
}

void Executor::for_ranges(Index count, Index item_cost,
                          FunctionRef<void(Index, Index, Worker&)> body) {
  if (count <= 0) return;
  const Index wanted = std::clamp<Index>(count * item_cost / kShardCost, 1, kMostShards);
  const Index length = ceil_div(count, wanted);
  for_each(ceil_div(count, length), [&](Index shard, Worker& worker) {
    body(shard * length, std::min(count, (shard + 1) * length), worker);
  });
}

void Executor::multiply(const Product& product, FunctionRef<void(const Tile&, Worker&)> finish) {
  check_shapes(product);
  const MatrixView c = product.c;
  if (c.size() == 0) return;
  const Tile shape = tile_shape(c.rows, c.cols, product.depth());
  const Index tiles_down = ceil_div(c.rows, shape.rows);
  for_each(tiles_down * ceil_div(c.cols, shape.cols), [&](Index shard, Worker& worker) {
    Tile tile{.first_row = shard % tiles_down * shape.rows,
              .first_col = shard / tiles_down * shape.cols};
    tile.rows = std::min(shape.rows, c.rows - tile.first_row);
    tile.cols = std::min(shape.cols, c.cols - tile.first_col);
    Product part = product;
    part.a = product.transpose_a ? product.a.col_range(tile.first_row, tile.rows)
                                 : product.a.row_range(tile.first_row, tile.rows);
    part.b = product.transpose_b ? product.b.row_range(tile.first_col, tile.cols)
                                 : product.b.col_range(tile.first_col, tile.cols);
    part.c = tile.of(c);
    worker.multiply(part);
    if (finish) finish(tile, worker);
  });
}

}  // namespace lacuna
