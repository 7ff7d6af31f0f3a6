// One weight projects each of three steps of a sequence. Its gradient is the sum over the steps.
#include <lacuna/lacuna.h>

#include "example.h"

using namespace lacuna;  // NOLINT(google-build-using-namespace)

constexpr Index kRows = 32;
constexpr Index kSteps = 3;
constexpr Index kFeatures = 4;
constexpr Index kWidth = 100;

// A classifier that projects step t by weights[t]. Returns its logits.
static Node classify(const std::vector<Node>& weights) {
  Graph& graph = weights.front().graph();
  const Node x = graph.input("x", kSteps * kFeatures);
  std::vector<Node> projected(kSteps);
  for (Index t = 0; t < kSteps; ++t) {
    projected[t] = matmul(slice(x, t * kFeatures, kFeatures), weights[t]);  // [32 x 100]
  }
  const Node state = lstm("lstm", reshape(concat(projected), kWidth), x, 16);
  const Node logits = linear("output", {state}, 1);
  graph.minimize(binary_cross_entropy(logits, graph.labels("y", 1)));
  return logits;
}

// The class says whether the first feature rose from the first step to the last.
static Dataset simulated_batch(std::uint64_t seed) {
  const Matrix x = simulated(kRows, kSteps * kFeatures, seed);
  Matrix y(kRows, 1);
  for (Index r = 0; r < kRows; ++r) y(r, 0) = x(r, (kSteps - 1) * kFeatures) > x(r, 0) ? 1 : 0;
  return {{Features{x}}, {Labels::from_dense(y)}};
}

// The sum of the gradients that three separate copies of the weight get.
static Matrix sum_over_steps(const Matrix& weight, const Dataset& batch, Executor& executor) {
  Graph graph;
  classify(
      {graph.parameter("0", weight), graph.parameter("1", weight), graph.parameter("2", weight)});
  Pass pass(graph, executor);
  pass.feed(batch);
  pass.forward();
  GradientSum total({kFeatures, kWidth});
  for (const Gradient& step : pass.backward().first(kSteps)) total.add(step, executor);
  return total.gradient().to_matrix();
}

int main() {
  Graph graph;
  const Node weight = graph.parameter("projection", kFeatures, kWidth, 0.5);
  const Node logits = classify({weight, weight, weight});
  const Snapshot start(graph);
  Executor executor;
  Pass pass(graph, executor);

  const Dataset held_out = simulated_batch(1000);
  pass.feed(held_out);
  const double first_loss = pass.forward();
  const Matrix shared = pass.backward().front().to_matrix();
  const Matrix summed = sum_over_steps(Matrix(weight.parameter().values()), held_out, executor);
  check(std::ranges::equal(shared.values(), summed.values(),
                           [](float a, float b) { return std::abs(a - b) < 1e-7; }),
        "the shared weight's gradient is the sum over the steps");

  Optimizer optimizer(graph.parameters(), update_rule("{type: adam, lr: 0.01}"), executor,
                      {.clip_norm = 0.5});
  const auto decay = rate_schedule("{type: exponential, gamma: 0.99, interval: step}");
  for (Index step = 0; step < 200; ++step) {
    const Dataset batch = simulated_batch(step);
    pass.feed(batch);
    pass.forward();
    optimizer.step(pass.backward(), decay->factor({optimizer.steps()}));
  }
  pass.feed(held_out);
  check(pass.forward() < first_loss / 4, "the loss on new rows falls to less than a quarter");
  const ParameterChange learned = compare(start, Snapshot(graph))["projection"];
  check(learned.moved == kFeatures * kWidth, learned.describe());

  try {
    binary_cross_entropy(sigmoid(logits), graph.input("targets", 1));
    check(false, "a sigmoid's output was taken for logits");
  } catch (const InputError& error) {
    check(std::string_view(error.what()).find("Pass the value before") != std::string_view::npos,
          error.what());
  }
}
