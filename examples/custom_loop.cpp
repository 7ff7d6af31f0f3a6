// A loop of your own (forward, backward, clip, step) over a head of 50 tasks that is built by hand.
#include <lacuna/lacuna.h>

#include "example.h"

#include <numeric>

using namespace lacuna;  // NOLINT(google-build-using-namespace)

constexpr Index kRows = 2000;
constexpr Index kFeatures = 8;
constexpr Index kTasks = 50;

// Each task is the difference of two features. One label in 20 is known, and none of the last task.
static Dataset simulated_tasks() {
  const Matrix x = simulated(kRows, kFeatures, 1);
  Matrix y(kRows, kTasks);
  for (Index r = 0; r < kRows; ++r) {
    for (Index t = 0; t < kTasks; ++t) {
      const bool known = t < kTasks - 1 && Random(r).uniform(t) < 0.05F;
      y(r, t) = known ? x(r, t % kFeatures) - x(r, t / kFeatures) : NAN;
    }
  }
  return {{Features{x}}, {Labels::from_dense(y)}};
}

int main() {
  const Dataset dataset = simulated_tasks();

  Graph graph;
  const Node x = graph.input("x", kFeatures);
  const Node hidden = linear("trunk", {x}, 32, {Activation::relu});
  const Node weight = graph.parameter("weight", 32, kTasks, 0.1);
  const Node predictions = matmul(hidden, weight) + graph.parameter("bias", Matrix(1, kTasks));
  graph.minimize(squared_error(predictions, graph.labels("y", kTasks)));
  const Snapshot start(graph);

  Executor executor;
  Pass pass(graph, executor);
  Optimizer optimizer(graph.parameters(), update_rule("{type: adamw, lr: 0.01}"), executor);
  Batcher batcher(dataset);
  std::vector<Index> order(kRows);
  std::iota(order.begin(), order.end(), 0);
  for (int epoch = 0; epoch < 20; ++epoch) {
    Random(epoch).shuffle(std::span(order));
    for (Index first = 0; first < kRows; first += 20) {
      pass.feed(batcher.gather(std::span(order).subspan(first, 20)));
      pass.forward();
      const std::span<Gradient> gradients = pass.backward();
      clip_by_global_norm(gradients, 1.0, executor);
      optimizer.step(gradients);
    }
  }

  Pass predictor(graph, executor);
  predictor.feed(x, Matrix{{1, -1, 0, 0, 0, 0, 0, 0}});
  const ConstMatrixView answer = predictor.evaluate(predictions);
  check(std::abs(answer(0, 1) + 2) < 0.3, "task 1 has learned the second feature minus the first");

  const std::vector<Index>& steps = optimizer.state(weight.parameter()).steps;
  check(steps.front() > 0 && steps.front() < optimizer.steps(), "a task steps when it has a label");
  check(steps.back() == 0 && compare(start, Snapshot(graph))["weight"].moved == 32 * (kTasks - 1),
        "the task without labels has not moved, in spite of weight decay");
}
