#include <lacuna/core/index.h>
#include <lacuna/metrics/regression.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace lacuna {
namespace {

using Floats = std::span<const float>;

/// The mean of `term(prediction, label)`.
template <class Term>
Metric mean_term(Floats predictions, Floats labels, Term term) {
  if (auto undefined = unscorable(predictions, labels)) return *undefined;
  double sum = 0;
  for (Index i = 0; i < std::ssize(labels); ++i) sum += term(predictions[i], labels[i]);
  return Metric::of(sum / static_cast<double>(labels.size()));
}

Metric mean_squared_error(Floats predictions, Floats labels) {
  return mean_term(predictions, labels, [](double p, double y) { return (p - y) * (p - y); });
}

bool is_constant(Floats values) {
  return std::ranges::all_of(values, [&](float x) { return x == values[0]; });
}

std::optional<Metric> uncorrelatable(Floats predictions, Floats labels) {
  if (auto undefined = unscorable(predictions, labels)) return undefined;
  if (is_constant(labels)) return Metric::undefined("the labels are all equal");
  if (is_constant(predictions)) return Metric::undefined("the predictions are all equal");
  return std::nullopt;
}

template <class T>
double covariance(std::span<const T> a, std::span<const T> b) {
  const auto count = static_cast<double>(a.size());
  const double mean_a = std::accumulate(a.begin(), a.end(), 0.0) / count;
  const double mean_b = std::accumulate(b.begin(), b.end(), 0.0) / count;
  double sum = 0;
  for (Index i = 0; i < std::ssize(a); ++i) sum += (a[i] - mean_a) * (b[i] - mean_b);
  return sum / count;
}

template <class T>
Metric correlation(std::span<const T> a, std::span<const T> b) {
  const double ratio = covariance(a, b) / std::sqrt(covariance(a, a) * covariance(b, b));
  return Metric::of(std::clamp(ratio, -1.0, 1.0));
}

std::vector<double> mean_ranks(Floats values) {
  const Index count = std::ssize(values);
  std::vector<Index> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](Index a, Index b) { return values[a] < values[b]; });
  std::vector<double> ranks(count);
  for (Index first = 0, end = 0; first < count; first = end) {
    while (end < count && values[order[end]] == values[order[first]]) ++end;
    for (Index i = first; i < end; ++i) ranks[order[i]] = static_cast<double>(first + end - 1) / 2;
  }
  return ranks;
}

}  // namespace

Metric rmse(Floats predictions, Floats labels) {
  const Metric error = mean_squared_error(predictions, labels);
  return error.value ? Metric::of(std::sqrt(*error.value)) : error;
}

Metric mae(Floats predictions, Floats labels) {
  return mean_term(predictions, labels, [](double p, double y) { return std::abs(p - y); });
}

Metric r2(Floats predictions, Floats labels) {
  Metric error = mean_squared_error(predictions, labels);
  if (!error.value) return error;
  if (is_constant(labels)) return Metric::undefined("the labels are all equal");
  return Metric::of(1 - *error.value / covariance(labels, labels));
}

Metric pearson(Floats predictions, Floats labels) {
  if (auto undefined = uncorrelatable(predictions, labels)) return *undefined;
  return correlation(predictions, labels);
}

Metric spearman(Floats predictions, Floats labels) {
  if (auto undefined = uncorrelatable(predictions, labels)) return *undefined;
  return correlation<double>(mean_ranks(predictions), mean_ranks(labels));
}

Metric poisson_deviance(Floats predictions, Floats labels) {
  if (std::ranges::any_of(predictions, [](float p) { return p <= 0; })) {
    return Metric::undefined("a predicted mean is not positive");
  }
  if (std::ranges::any_of(labels, [](float y) { return y < 0; })) {
    return Metric::undefined("a count is negative");
  }
  return mean_term(predictions, labels, [](double p, double y) {
    return 2 * ((y > 0 ? y * std::log(y / p) : 0) - y + p);
  });
}

Metric pinball_loss(Floats predictions, Floats labels, double quantile) {
  return mean_term(predictions, labels, [quantile](double p, double y) {
    return (y - p) * (y >= p ? quantile : quantile - 1);
  });
}

Metric interval_coverage(Floats lower, Floats upper, Floats labels) {
  if (auto undefined = unscorable(lower, labels)) return *undefined;
  if (auto undefined = unscorable(upper, labels)) return *undefined;
  double inside = 0;
  for (Index i = 0; i < std::ssize(labels); ++i) {
    if (lower[i] <= labels[i] && labels[i] <= upper[i]) ++inside;
  }
  return Metric::of(inside / static_cast<double>(labels.size()));
}

}  // namespace lacuna
