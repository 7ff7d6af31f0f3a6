#pragma once

#include <lacuna/core/matrix.h>

#include <bitset>
#include <cmath>
#include <functional>
#include <vector>

// The ops again, one number at a time in float64. They know nothing of gradients: each number only
// remembers which weights it was computed from.
namespace lacuna::test::reference {

constexpr std::size_t kMostWeights = 1024;

struct Number {
  double value = 0;
  std::bitset<kMostWeights> sources;

  Number with(double other) const { return {other, sources}; }
};

inline Number operator+(const Number& a, const Number& b) {
  return {a.value + b.value, a.sources | b.sources};
}
inline Number operator*(const Number& a, const Number& b) {
  return {a.value * b.value, a.sources | b.sources};
}
inline Number operator-(const Number& a, const Number& b) { return a + b.with(-b.value); }

struct Cells {
  Index rows = 0;
  Index cols = 0;
  std::vector<Number> numbers;

  /// A side of 1 repeats.
  const Number& operator()(Index r, Index c) const { return numbers[r % rows * cols + c % cols]; }
};

inline Cells tabulate(Index rows, Index cols, const std::function<Number(Index, Index)>& cell) {
  Cells result{rows, cols};
  for (Index i = 0; i < rows * cols; ++i) result.numbers.push_back(cell(i / cols, i % cols));
  return result;
}

inline Number total(Index count, const std::function<Number(Index)>& term) {
  Number result;
  for (Index i = 0; i < count; ++i) result = result + term(i);
  return result;
}

inline Cells constant(ConstMatrixView values) {
  return tabulate(values.rows, values.cols, [&](Index r, Index c) { return Number{values(r, c)}; });
}

inline Cells map(const Cells& x, double (*function)(double)) {
  return tabulate(x.rows, x.cols,
                  [&](Index r, Index c) { return x(r, c).with(function(x(r, c).value)); });
}

inline Cells zip(const Cells& a, const Cells& b,
                 const std::function<Number(const Number&, const Number&)>& function) {
  return tabulate(std::max(a.rows, b.rows), std::max(a.cols, b.cols),
                  [&](Index r, Index c) { return function(a(r, c), b(r, c)); });
}

inline Cells transpose(const Cells& x) {
  return tabulate(x.cols, x.rows, [&](Index i, Index j) { return x(j, i); });
}

inline Cells matmul(const Cells& a, const Cells& b) {
  return tabulate(a.rows, b.cols, [&](Index r, Index c) {
    return total(a.cols, [&](Index k) { return a(r, k) * b(k, c); });
  });
}

inline Cells row_sums(const Cells& x, double factor = 1) {
  return tabulate(x.rows, 1, [&](Index r, Index) {
    return total(x.cols, [&](Index c) { return x(r, c); }) * Number{factor};
  });
}

inline Cells softmax(const Cells& x) {
  const Cells raised = map(x, [](double v) { return std::exp(v); });
  return zip(raised, map(row_sums(raised), [](double v) { return 1 / v; }), std::multiplies());
}

/// With an epsilon of 0.1.
inline Cells normalize(const Cells& x) {
  const double share = 1 / static_cast<double>(x.cols);
  const Cells centred = zip(x, row_sums(x, share), std::minus());
  const Cells variance = row_sums(zip(centred, centred, std::multiplies()), share);
  return zip(centred, map(variance, [](double v) { return 1 / std::sqrt(v + 0.1); }),
             std::multiplies());
}

}  // namespace lacuna::test::reference
