#include <lacuna/core/random.h>

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace lacuna::test {
namespace {

constexpr std::uint32_t kDraws = 100'000;

/// By how many standard deviations Pearson's statistic differs from that of equally likely cells.
template <class CellOf>
double unevenness(int cells, CellOf cell_of) {
  std::vector<double> counts(cells);
  for (std::uint32_t i = 0; i < kDraws; ++i) ++counts.at(static_cast<std::size_t>(cell_of(i)));
  const double expected = double{kDraws} / cells;
  double statistic = 0;
  for (const double count : counts) statistic += std::pow(count - expected, 2) / expected;
  return (statistic - (cells - 1)) / std::sqrt(2.0 * (cells - 1));
}

/// The cell of a pair of uniform numbers in a grid of 16 by 16.
int grid_cell(float a, float b) { return static_cast<int>(a * 16) * 16 + static_cast<int>(b * 16); }

TEST(Random, EachDistributionHasItsShape) {
  for (const std::uint64_t seed : {0, 1, 2024}) {
    const Random random(seed);
    EXPECT_LT(unevenness(256, [&](auto i) { return random.uniform(i) * 256; }), 5);
    EXPECT_LT(unevenness(101, [&](auto i) { return random.below(101, i); }), 5);
    EXPECT_LT(unevenness(100, [&](auto i) { return 50 * std::erfc(random.normal(i) / M_SQRT2); }),
              5);
  }
}

// Dropout numbers its draws by row and column, so a layer's width is a lag.
TEST(Random, DrawsAreIndependentAtTheLagsOfAMatrix) {
  for (const std::uint64_t seed : {0, 1, 2024}) {
    const Random random(seed);
    for (const std::uint32_t lag : {1, 2, 64, 128, 1024, 65'536}) {
      const auto cell = [&](auto i) {
        return grid_cell(random.uniform(i), random.uniform(i + lag));
      };
      EXPECT_LT(unevenness(256, cell), 5) << "seed " << seed << ", lag " << lag;
    }
  }
}

TEST(Random, ForksAreIndependentOfEachOtherAndOfTheirParent) {
  const Random root(7);
  const std::array streams{root,
                           Random(8),
                           root.fork(0),
                           root.fork(1),
                           root.fork("ab"),
                           root.fork("ba"),
                           root.fork(0).fork(1),
                           root.fork(1).fork(0)};
  for (std::size_t a = 0; a < streams.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      const auto cell = [&](auto i) {
        return grid_cell(streams[a].uniform(i), streams[b].uniform(i));
      };
      EXPECT_LT(unevenness(256, cell), 5) << "streams " << a << " and " << b;
    }
  }
  const auto successive_forks = [&](auto i) {
    return grid_cell(root.fork(i).uniform(0), root.fork(i + 1).uniform(0));
  };
  EXPECT_LT(unevenness(256, successive_forks), 5);
}

TEST(Random, ShufflesGiveEveryOrderEqually) {
  std::map<std::array<int, 4>, std::size_t> orders;
  const auto order_of = [&](auto i) {
    std::array items{0, 1, 2, 3};
    Random(3).fork(i).shuffle(std::span<int>(items));
    return orders.try_emplace(items, orders.size()).first->second;
  };
  EXPECT_LT(unevenness(24, order_of), 5);
}

}  // namespace
}  // namespace lacuna::test
