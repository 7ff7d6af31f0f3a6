#include <lacuna/graph/ops.h>

#include "allocation_counter.h"
#include "support/gradient_check.h"

namespace lacuna::test {
namespace {

TEST(GraphAllocation, NoOpAllocatesAfterWarmUp) {
  Graph graph;
  const Node x = graph.input("x", 6);
  const Node index = graph.input("index", 1);
  const Node mask = graph.input("mask", 4);
  const Node labels = graph.labels("y", 4);
  const Node weight = graph.parameter("w", 4, 4, 1.0);
  const Node state = lstm("lstm", linear("steps", {reshape(x, 2)}, 3), x, 2, {Direction::both});
  const Node hidden = layer_norm("norm", matmul(state, transpose(weight)) + gather(weight, index));
  const Node y = mixture(softmax(slice(hidden, 0, 2)), {exp(hidden), stop_gradient(state)});
  graph.minimize({binary_cross_entropy(y / 2, labels), mean(select(square(y), mask), Over::rows),
                  softmax_cross_entropy(concat({y, hidden}), index)});
  Executor executor(1);
  Pass pass(graph, executor);

  const auto batch = [](Index rows, double density) {
    const Matrix observed = random_values(rows, 4, 2, density, kNotANumber);
    return Dataset{{{random_values(rows, 6, 1), std::vector<Id>(rows, 2)},
                    {Matrix(rows, 1)},
                    {random_values(rows, 4, 3, density)}},
                   {Labels::from_dense(observed)}};
  };
  const std::vector batches{batch(40, 0.5), batch(40, 0), batch(7, 1)};
  const auto run_all = [&] {
    for (const Dataset& next : batches) {
      pass.feed(next);
      pass.forward();
      pass.backward();
    }
  };
  const AllocationCounter counter;
  run_all();
  const Index in_warm_up = counter.own();
  run_all();
  EXPECT_GT(in_warm_up, 0);
  EXPECT_EQ(counter.own(), in_warm_up);
}

}  // namespace
}  // namespace lacuna::test
