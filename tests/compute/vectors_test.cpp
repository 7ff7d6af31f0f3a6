#include <lacuna/compute/kernels.h>
#include <lacuna/compute/math.h>
#include <lacuna/compute/simd.h>

#include "compute/inputs.h"

#include <gtest/gtest.h>

#include <numbers>

namespace lacuna::test {
namespace {

// On both sides of every multiple of a vector's width at which a kernel changes its path.
constexpr std::array<Index, 17> kWidths{0,  1,  3,  4,   7,   8,   15,  17,  31,
                                        33, 63, 65, 127, 128, 129, 211, 1031};
constexpr std::array<Id, 11> kChosenRows{4, 0, 8, 8, 2, 7, 1, 5, 3, 6, 0};
constexpr float kInfinity = std::numeric_limits<float>::infinity();

double plain_dot(const float* a, const float* b, Index size) {
  double sum = 0;
  for (Index i = 0; i < size; ++i) sum += double{a[i]} * b[i];
  return sum;
}

class Vectors : public testing::TestWithParam<Isa> {
 protected:
  static const Kernels& kernels() { return kernels_for(GetParam()); }

  template <class Function>
  static std::vector<float> apply(Function function, const std::vector<float>& inputs) {
    std::vector<float> outputs(inputs.size());
    simd::for_each(
        GetParam(), std::ssize(inputs),
        [function, x = inputs.data(), y = outputs.data()](Index i) { y[i] = function(x[i]); });
    return outputs;
  }

  /// Within four parts in ten million, plus `absolute`, with infinities and NaN exact.
  template <class Function>
  static void expect_close(Function function, double (*exact)(double),
                           const std::vector<float>& inputs, double absolute) {
    const std::vector<float> outputs = apply(function, inputs);
    for (Index i = 0; i < std::ssize(inputs); ++i) {
      const double expected = exact(inputs[i]);
      if (std::isnan(expected)) {
        ASSERT_TRUE(std::isnan(outputs[i])) << "at " << inputs[i];
      } else if (std::isinf(static_cast<float>(expected))) {
        ASSERT_EQ(outputs[i], static_cast<float>(expected)) << "at " << inputs[i];
      } else {
        ASSERT_NEAR(outputs[i], expected, 4e-7 * std::abs(expected) + absolute)
            << "at " << inputs[i];
      }
    }
  }

  static std::vector<float> real_line() {
    std::vector<float> points{NAN, 0};
    for (const float edge :
         {1e-30F, 1e-6F, 0.2499F, 0.25F, 87.2F, 88.2F, 100.0F, 3e38F, kInfinity}) {
      points.insert(points.end(), {edge, -edge});
    }
    for (int i = -2000; i <= 2000; ++i) points.insert(points.end(), {i * 0.0437F, i * 0.00071F});
    return points;
  }
};

INSTANTIATE_TEST_SUITE_P(Each, Vectors, testing::ValuesIn(supported_isas()),
                         [](const auto& isa) { return std::string(name_of(isa.param)); });

TEST_P(Vectors, CombineRowsMatchesAPlainLoop) {
  const Matrix weights(FramedMatrix(1, std::ssize(kChosenRows), 2).view());
  for (const Index width : kWidths) {
    FramedMatrix source(9, width, 1);
    for (const auto& [count, accumulate] :
         {std::pair{0, false}, {0, true}, {1, false}, {11, false}, {11, true}}) {
      FramedMatrix out(1, width, 3);
      FramedMatrix expected = out;
      if (!accumulate) {
        fill(out.view(), NAN);
        fill(expected.view(), 0);
      }
      for (Index k = 0; k < count; ++k) {
        for (Index c = 0; c < width; ++c) {
          expected.view()(0, c) += weights(0, k) * source.view()(kChosenRows[k], c);
        }
      }
      kernels().combine_rows(source.view(), {kChosenRows.data(), weights.data(), count},
                             out.view().data, accumulate);
      ASSERT_LT(largest_difference(out.storage, expected.storage), 1e-5) << count << "x" << width;
    }
  }
}

TEST_P(Vectors, SumRowsMatchesAPlainLoop) {
  for (const Index width : kWidths) {
    for (const auto& [rows, accumulate] : {std::pair{0, false}, {13, false}, {13, true}}) {
      FramedMatrix source(rows, width, 1);
      FramedMatrix out(1, width, 3);
      FramedMatrix expected = out;
      if (!accumulate) fill(expected.view(), 0);
      for (Index r = 0; r < rows; ++r) {
        for (Index c = 0; c < width; ++c) expected.view()(0, c) += source.view()(r, c);
      }
      kernels().sum_rows(source.view(), out.view().data, accumulate);
      ASSERT_LT(largest_difference(out.storage, expected.storage), 1e-5) << rows << "x" << width;
    }
  }
}

TEST_P(Vectors, DotRowsMatchesAPlainLoop) {
  for (const Index width : kWidths) {
    FramedMatrix source(9, width, 1);
    FramedMatrix vector(1, width, 2);
    for (const Index count : {0, 1, 3, 4, 5, 11}) {
      FramedMatrix out(1, count, 3);
      FramedMatrix expected = out;
      for (Index k = 0; k < count; ++k) {
        expected.view()(0, k) = static_cast<float>(
            plain_dot(source.view().row(kChosenRows[k]), vector.view().data, width));
      }
      kernels().dot_rows(source.view(), kChosenRows.data(), count, vector.view().data,
                         out.view().data);
      ASSERT_LT(largest_difference(out.storage, expected.storage), 5e-5) << count << "x" << width;
    }
  }
}

TEST_P(Vectors, DotAndSumMatchPlainLoops) {
  for (const Index width : kWidths) {
    FramedMatrix source(2, width, 1);
    const float* a = source.view().row(0);
    const float* b = source.view().row(1);
    const std::vector<float> ones(width, 1);
    EXPECT_NEAR(kernels().dot(a, b, width), plain_dot(a, b, width), 5e-5) << width;
    EXPECT_NEAR(kernels().sum(a, width), plain_dot(a, ones.data(), width), 5e-5) << width;
  }
}

TEST_P(Vectors, ForEachVisitsEveryIndexOnce) {
  for (const Index width : kWidths) {
    std::vector<int> visits(width + 1);
    simd::for_each(GetParam(), width, [counts = visits.data()](Index i) { ++counts[i]; });
    EXPECT_EQ(std::count(visits.begin(), visits.end(), 1), width);
    EXPECT_EQ(visits.back(), 0);
  }
}

// Results near the smallest normal number may be flushed to zero.
constexpr double kUnderflow = 2e-38;

TEST_P(Vectors, ExpMatchesLibm) {
  expect_close([](float x) { return simd::exp(x); }, std::exp, real_line(), kUnderflow);
}

TEST_P(Vectors, LogMatchesLibm) {
  std::vector<float> points{NAN, kInfinity, 1, std::numeric_limits<float>::min(),
                            std::numeric_limits<float>::max()};
  for (int i = -2000; i <= 2000; ++i) {
    points.insert(points.end(), {std::exp(i * 0.0431F), 1 + i * 0.00023F, 1 + i * 1e-7F});
  }
  expect_close([](float x) { return simd::log(x); }, std::log, points, 0);
}

TEST_P(Vectors, SoftplusAndSigmoidMatchLibmInBothTails) {
  expect_close(
      [](float x) { return simd::softplus(x); },
      [](double x) { return x > 0 ? x + std::log1p(std::exp(-x)) : std::log1p(std::exp(x)); },
      real_line(), kUnderflow);
  expect_close([](float x) { return simd::sigmoid(x); },
               [](double x) { return 1 / (1 + std::exp(-x)); }, real_line(), kUnderflow);
}

TEST_P(Vectors, TanhMatchesLibm) {
  expect_close([](float x) { return simd::tanh(x); }, std::tanh, real_line(), 0);
}

TEST_P(Vectors, TheNormalDistributionMatchesLibm) {
  expect_close([](float x) { return simd::normal_pdf(x); },
               [](double x) { return std::exp(-x * x / 2) / std::sqrt(2 * std::numbers::pi); },
               real_line(), 1e-8);
  expect_close([](float x) { return simd::normal_cdf(x); },
               [](double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }, real_line(), 3e-7);
}

}  // namespace
}  // namespace lacuna::test
