#pragma once

#include <lacuna/graph/pass.h>

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <vector>

namespace lacuna::test {

constexpr float kNotANumber = std::numeric_limits<float>::quiet_NaN();

/// Uniform in [-1, 1). About `1 - density` of the cells hold `gap` instead.
inline Matrix random_values(Index rows, Index cols, std::uint64_t seed, double density = 1,
                            float gap = 0) {
  const Random values(seed);
  const Random gaps = values.fork("gaps");
  Matrix result(rows, cols);
  for (std::uint32_t i = 0; i < result.size(); ++i) {
    result.data()[i] = gaps.uniform(i) < density ? 2 * values.uniform(i) - 1 : gap;
  }
  return result;
}

inline SparseMatrix nonzeros_of(ConstMatrixView dense) {
  SparseMatrix result{.cols = dense.cols};
  for (Index r = 0; r < dense.rows; ++r) {
    for (Index c = 0; c < dense.cols; ++c) {
      if (dense(r, c) != 0) result.push(c, dense(r, c));
    }
    result.end_row();
  }
  return result;
}

/// Whether each cell is within `tolerance * (1 + |expected|)`. A tolerance of 0 asks for equality.
inline testing::AssertionResult cells_match(ConstMatrixView actual, ConstMatrixView expected,
                                            double tolerance = 1e-5) {
  if (actual.rows != expected.rows || actual.cols != expected.cols) {
    return testing::AssertionFailure() << "the shape is " << actual.rows << " x " << actual.cols
                                       << ", not " << expected.rows << " x " << expected.cols;
  }
  for (Index r = 0; r < actual.rows; ++r) {
    for (Index c = 0; c < actual.cols; ++c) {
      const double want = expected(r, c);
      if (std::abs(actual(r, c) - want) <= tolerance * (1 + std::abs(want))) continue;
      return testing::AssertionFailure()
             << "cell (" << r << ", " << c << ") is " << actual(r, c) << ", not " << want;
    }
  }
  return testing::AssertionSuccess();
}

/// Whether `slope` is the objective's derivative by `weight`, whose value is restored.
inline bool is_slope(Pass& pass, float& weight, double slope) {
  const float original = weight;
  const auto objective_at = [&](float value) {
    weight = value;
    const double objective = pass.forward({.step = 0});
    weight = original;
    return objective;
  };
  // A long step is the least noisy. The shorter ones are for a weight that is near a kink.
  return std::ranges::any_of(std::array{0x1p-6F, 0x1p-9F, 0x1p-12F}, [&](float step) {
    const double above = objective_at(original + step);
    const double below = objective_at(original - step);
    const double noise = 2e-7 * (1 + std::abs(above)) / step;
    const double difference = (above - below) / (2 * step);
    return std::abs(difference - slope) <= 1e-3 * std::abs(slope) + 1e-4 + noise;
  });
}

/// Checks the gradients of a pass that has been fed: a present cell must agree with finite
/// differences, and moving an absent one must not move the objective. Of a large parameter it
/// checks about `most_cells`. Frozen parameters are left out.
inline testing::AssertionResult gradients_match_differences(const Graph& graph, Pass& pass,
                                                            Index most_cells = 60) {
  pass.forward({.step = 0});
  std::vector<Matrix> gradients;
  for (const Gradient& gradient : pass.backward()) {
    const UnitLayout layout = graph.parameters()[gradients.size()]->layout();
    gradients.push_back(gradient ? gradient.to_matrix() : Matrix(layout.rows, layout.cols));
  }
  for (std::size_t p = 0; p < gradients.size(); ++p) {
    Parameter& parameter = *graph.parameters()[p];
    const Index size = parameter.frozen ? 0 : gradients[p].size();
    for (Index k = 0; k < std::min(size, most_cells); ++k) {
      const Index i = size <= most_cells ? k : Random(p).below(size, k);
      if (is_slope(pass, parameter.values().data[i], gradients[p].data()[i])) continue;
      return testing::AssertionFailure()
             << "finite differences disagree at value " << i << " of " << parameter.name()
             << ", whose gradient is " << gradients[p].data()[i];
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace lacuna::test
