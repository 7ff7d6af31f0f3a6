#include <lacuna/compute/executor.h>
#include <lacuna/compute/product_cache.h>

#include "compute/inputs.h"
#include "support/errors.h"

#include <omp.h>

#include <atomic>
#include <cstring>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace lacuna::test {
namespace {

/// The operands of a product in one of its forms. The bits of `form` say whether a and b are
/// transposed, whether it accumulates, and whether rows are strided.
struct Operands {
  static constexpr int kForms = 16;

  Operands(Index rows, Index cols, Index depth, int form)
      : transpose_a((form & 1) != 0),
        transpose_b((form & 2) != 0),
        accumulate((form & 4) != 0),
        a(transpose_a ? depth : rows, transpose_a ? rows : depth, 1, form / 8),
        b(transpose_b ? cols : depth, transpose_b ? depth : cols, 2, form / 8),
        c(rows, cols, 3, form / 8) {
    if (!accumulate) fill(c.view(), NAN);
  }

  Product product() { return {a.view(), b.view(), c.view(), transpose_a, transpose_b, accumulate}; }

  bool transpose_a;
  bool transpose_b;
  bool accumulate;
  FramedMatrix a;
  FramedMatrix b;
  FramedMatrix c;
};

void plain_product(const Product& p) {
  const Index depth = p.depth();
  const Index a_step = p.transpose_a ? p.a.stride : 1;
  const Index b_step = p.transpose_b ? 1 : p.b.stride;
  for (Index r = 0; r < p.c.rows; ++r) {
    for (Index c = 0; c < p.c.cols; ++c) {
      const Index a_first = p.transpose_a ? r : r * p.a.stride;
      const Index b_first = p.transpose_b ? c * p.b.stride : c;
      double sum = p.accumulate ? p.c(r, c) : 0;
      for (Index k = 0; k < depth; ++k) {
        sum += double{p.a.data[a_first + k * a_step]} * p.b.data[b_first + k * b_step];
      }
      p.c(r, c) = static_cast<float>(sum);
    }
  }
}

// Rows, columns and depth. The last is cut into tiles both ways, with ragged edges.
constexpr std::array<std::array<Index, 3>, 10> kProductShapes{{{0, 3, 2},
                                                               {3, 0, 2},
                                                               {3, 2, 0},
                                                               {1, 1, 1},
                                                               {1, 37, 19},
                                                               {37, 1, 19},
                                                               {37, 19, 1},
                                                               {1, 1, 67},
                                                               {33, 17, 65},
                                                               {203, 197, 251}}};

TEST(Products, EveryFormMatchesAPlainLoop) {
  Executor executor(2);
  for (const auto& [rows, cols, depth] : kProductShapes) {
    for (int form = 0; form < Operands::kForms; ++form) {
      Operands actual(rows, cols, depth, form);
      Operands expected = actual;
      executor.multiply(actual.product());
      plain_product(expected.product());
      EXPECT_LT(largest_difference(actual.c.storage, expected.c.storage), 1e-4)
          << rows << "x" << cols << "x" << depth << ", form " << form;
    }
  }
}

TEST(Products, HaveTheSameBitsOnAnyNumberOfThreads) {
  for (const int form : {0, 1, 2, 15}) {
    const auto result_on = [form](int threads) {
      Operands operands(531, 389, 277, form);
      Executor(threads).multiply(operands.product());
      return operands.c.storage;
    };
    const Matrix alone = result_on(1);
    for (const int threads : {2, 5}) {
      EXPECT_EQ(std::memcmp(result_on(threads).data(), alone.data(), alone.values().size_bytes()),
                0)
          << threads << " threads, form " << form;
    }
  }
}

TEST(Products, NeverFallToTheReferenceKernel) {
  ProductCache cache;
  for (const auto& [rows, cols, depth] : kProductShapes) {
    if (rows * cols * depth == 0) continue;
    for (int form = 0; form < Operands::kForms; ++form) {
      EXPECT_THAT(cache.implementation(Operands(rows, cols, depth, form).product()),
                  testing::Not(testing::HasSubstr("ref")))
          << rows << "x" << cols << "x" << depth << ", form " << form;
    }
  }
}

TEST(Products, FinishSeesEachElementOnceItIsComputed) {
  Operands expected(203, 197, 251, 0);
  Operands actual = expected;
  Executor executor(5);
  executor.multiply(expected.product());
  for (float& value : expected.c.storage.values()) value += 1;
  std::atomic<int> tiles = 0;
  executor.multiply(actual.product(), [&](const Tile& tile, Worker&) {
    ++tiles;
    const MatrixView part = tile.of(actual.c.view());
    for (Index r = 0; r < part.rows; ++r) {
      for (Index c = 0; c < part.cols; ++c) part(r, c) += 1;
    }
  });
  EXPECT_GT(tiles, 2);
  EXPECT_EQ(largest_difference(actual.c.storage, expected.c.storage), 0);
}

TEST(Products, ShapesThatDoNotFitAreNamed) {
  Matrix c(2, 5);
  EXPECT_THAT(
      [&] {
        Executor(1).multiply({Matrix(2, 3), Matrix(4, 5), c});
      },
      throws_with("[2, 3]", "[4, 5]", "[2, 5]"));
}

TEST(Executor, RangesCoverTheItemsAndDoNotDependOnThreads) {
  for (const auto& [count, cost] : {std::pair{0, 1}, {1, 1 << 20}, {1000, 1}, {100'003, 70}}) {
    const auto range_starts = [count = count, cost = cost](int threads) {
      std::vector<Index> starts(count, -1);
      std::atomic<Index> visits = 0;
      Executor(threads).for_ranges(count, cost, [&](Index begin, Index end, Worker&) {
        std::fill(starts.begin() + begin, starts.begin() + end, begin);
        visits += end - begin;
      });
      EXPECT_EQ(visits, count);
      return starts;
    };
    const std::vector<Index> alone = range_starts(1);
    EXPECT_EQ(std::count(alone.begin(), alone.end(), -1), 0);
    EXPECT_EQ(range_starts(2), alone);
    EXPECT_EQ(range_starts(5), alone);
  }
}

TEST(Executor, PassesOnTheLowestShardsExceptionAndStaysUsable) {
  const auto fail_from_17 = [](Index shard, Worker&) {
    if (shard >= 17) throw InputError("shard " + std::to_string(shard) + ".");
  };
  for (const int threads : {1, 2, 5}) {
    Executor executor(threads);
    for (int repeat = 0; repeat < 20; ++repeat) {
      EXPECT_THAT([&] { executor.for_each(64, fail_from_17); }, throws_with("shard 17."));
    }
    std::atomic<Index> total = 0;
    executor.for_each(64, [&](Index shard, Worker&) { total += shard; });
    EXPECT_EQ(total, 63 * 64 / 2);
  }
}

TEST(Executor, RefusesAnImpossibleNumberOfThreads) {
  EXPECT_THAT([] { return Executor(-1); }, throws_with("-1 threads"));
  EXPECT_THAT([] { return Executor(1'000'000); }, throws_with("1000000 threads"));
}

TEST(Executor, LeavesTheCallersOpenMpSettingAlone) {
  const int before = omp_get_max_threads();
  omp_set_num_threads(3);
  for (const int threads : {1, 2}) {
    Executor(threads).multiply(Operands(203, 197, 251, 0).product());
    EXPECT_EQ(omp_get_max_threads(), 3);
  }
  omp_set_num_threads(before);
}

#if defined(__x86_64__)
TEST(Executor, FlushesDenormalsInShardsAndNowhereElse) {
  const auto control_bits = [] { return _mm_getcsr() & ~(0U | _MM_EXCEPT_MASK); };
  const auto makes_denormals = [] {
    const volatile float smallest = std::numeric_limits<float>::min();
    return smallest / 4 != 0;
  };
  const unsigned before = control_bits();
  for (const int threads : {1, 2, 5}) {
    Executor executor(threads);
    std::atomic<int> denormals = 0;
    executor.for_each(200, [&](Index, Worker&) { denormals += makes_denormals() ? 1 : 0; });
    EXPECT_EQ(denormals, 0);
    EXPECT_THROW(executor.for_each(9, [](Index, Worker&) { throw Error("stop"); }), Error);
    EXPECT_EQ(control_bits(), before);
    EXPECT_TRUE(makes_denormals());
  }
}
#endif

}  // namespace
}  // namespace lacuna::test
