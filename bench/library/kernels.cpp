// The kernels on one thread, each beside the peak that this machine reaches at the same kind of
// work.
#include <lacuna/compute/kernels.h>
#include <lacuna/core/random.h>
#include <lacuna/core/registry.h>
#include <lacuna/graph/ops/activation.h>
#include <lacuna/optim/adam.h>
#include <lacuna/train/optimizer.h>

#include <benchmark/benchmark.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <limits>
#include <vector>

namespace lacuna {
namespace {

constexpr Index kWidth = 1024;
constexpr Index kRowsBeyondCache = 32'768;
constexpr double kRowBytes = kWidth * sizeof(float);

Matrix filled(Index rows, Index cols) {
  Matrix matrix(rows, cols);
  fill(matrix, 0.5F);
  return matrix;
}

template <class Work>
double best_seconds(const Work& work) {
  double best = std::numeric_limits<double>::infinity();
  for (int attempt = 0; attempt < 20; ++attempt) {
    const auto start = std::chrono::steady_clock::now();
    work();
    best = std::min(
        best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return best;
}

// Independent chains of multiply-adds that never leave the registers.
double measure_peak_flops() {
  constexpr int kChains = 12;
  constexpr int kLinks = 32;
  Matrix values = filled(1, 1 << 16);
  const auto chains = [x = values.data()](Index i) {
    std::array<float, kChains> sums{};
#pragma GCC unroll 12
    for (int c = 0; c < kChains; ++c) sums[c] = static_cast<float>(c + 2);
#pragma GCC unroll 32
    for (int link = 0; link < kLinks; ++link) {
#pragma GCC unroll 12
      for (int c = 0; c < kChains; ++c) sums[c] = sums[c] * x[i] + x[i];
    }
    float total = 0;
#pragma GCC unroll 12
    for (int c = 0; c < kChains; ++c) total = total * x[i] + sums[c];
    x[i] = total > 0 ? 0.5F : 0.25F;
  };
  const Isa isa = best_isa();
  const double flops = 2.0 * kChains * (kLinks + 1) * static_cast<double>(values.size());
  return flops / best_seconds([&] { simd::for_each(isa, values.size(), chains); });
}

// Three arrays beyond the cache, each read and written in order, as Adam's are.
double measure_peak_bytes() {
  Matrix values = filled(3, kRowsBeyondCache * kWidth);
  const Isa isa = best_isa();
  const auto add = [a = values.row(0), b = values.row(1), c = values.row(2)](Index i) {
    a[i] += 1;
    b[i] += 1;
    c[i] += 1;
  };
  return kRowsBeyondCache * 2 * 3 * kRowBytes /
         best_seconds([&] { simd::for_each(isa, values.cols(), add); });
}

struct Peak {
  const char* unit;
  double per_second;

  void report(benchmark::State& state, double amount) const {
    state.counters[unit] = {amount, benchmark::Counter::kIsIterationInvariantRate};
    state.counters["machine's peak"] = per_second;
  }
};

void product(benchmark::State& state, Peak peak) {
  const Matrix a = filled(state.range(0), state.range(1));
  const Matrix b = filled(state.range(1), state.range(2));
  Matrix c(a.rows(), b.cols());
  Executor executor(1);
  while (state.KeepRunning()) executor.multiply({a, b, c});
  peak.report(state, 2 * static_cast<double>(a.size() * b.cols()));
}

// Sparse layers and heads: 64 scattered rows at a time, of a matrix that is or is not in cache.
void scattered_rows(benchmark::State& state, Peak peak, bool dots) {
  constexpr Index kRows = 64;
  const Matrix source = filled(state.range(0), kWidth);
  Matrix vector = filled(1, kWidth);
  Matrix weights = filled(1, kRows);
  std::vector<Id> rows(kRows);
  const Kernels& kernels = kernels_for(best_isa());
  const Random random;
  for (std::uint64_t draw = 0; state.KeepRunning();) {
    for (Id& row : rows) row = static_cast<Id>(random.below(source.rows(), draw++));
    if (dots) {
      kernels.dot_rows(source, rows.data(), kRows, vector.data(), weights.data());
    } else {
      kernels.combine_rows(source, {rows.data(), weights.data(), kRows}, vector.data(), false);
    }
  }
  peak.report(state, kRows * kRowBytes);
}

void relu_and_dropout(benchmark::State& state, Peak peak) {
  const Matrix x = filled(64, kWidth);
  Matrix y(64, kWidth);
  const Nonlinearity nonlinearity{Activation::relu, 0.25F};
  const Isa isa = best_isa();
  const Random draws;
  while (state.KeepRunning())
    nonlinearity.forward(isa, {x.data(), nullptr, y.data(), nullptr, x.size()}, &draws);
  peak.report(state, 2 * 64 * kRowBytes);
}

// The norm and the update, on a ninth of a large layer's rows and on other rows each time.
void adam_on_rows(benchmark::State& state, Peak peak) {
  constexpr Index kStride = 9;
  Parameter weight("weight", filled(kRowsBeyondCache, kWidth), Units::rows);
  StoredRows rows;
  rows.values = filled(kRowsBeyondCache / kStride, kWidth);
  rows.present.resize(rows.values.rows());
  Executor executor(1);
  Optimizer optimizer(std::array{&weight}, make<Adam>(), executor);
  const auto step = [&] {
    for (Index k = 0; k < std::ssize(rows.present); ++k) {
      rows.present[k] = static_cast<Id>(k * kStride + optimizer.steps() % kStride);
    }
    std::array gradients{Gradient::rows(rows, weight.layout())};
    optimizer.step(gradients);
  };
  step();  // the slots' pages appear when they are first written
  while (state.KeepRunning()) step();
  peak.report(state, (2 * 3 + 2) * static_cast<double>(rows.values.rows()) * kRowBytes);
}

void register_kernels() {
  const Peak flops{"FLOP", measure_peak_flops()};
  const Peak bytes{"bytes", measure_peak_bytes()};
  benchmark::RegisterBenchmark("product", product, flops)
      ->Args({28, 256, 64})
      ->Args({64, 128, 128})
      ->Args({512, 1024, 1024});
  benchmark::RegisterBenchmark("combine_rows", scattered_rows, bytes, false)
      ->Arg(128)
      ->Arg(kRowsBeyondCache);
  benchmark::RegisterBenchmark("dot_rows", scattered_rows, bytes, true)
      ->Arg(128)
      ->Arg(kRowsBeyondCache);
  benchmark::RegisterBenchmark("relu_and_dropout", relu_and_dropout, bytes);
  benchmark::RegisterBenchmark("adam_on_rows", adam_on_rows, bytes);
}

}  // namespace
}  // namespace lacuna

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  lacuna::register_kernels();
  benchmark::RunSpecifiedBenchmarks();
  return 0;
}
