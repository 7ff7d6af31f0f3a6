// The backward pass starts from a seed of 1 at the loss, and never reads the loss's value. Draw the
// two files that this writes with `dot -Tsvg -O labelled.dot masked.dot`.
#include <lacuna/lacuna.h>

#include "example.h"

#include <fstream>
#include <set>

using namespace lacuna;  // NOLINT(google-build-using-namespace)

// Whether arrows lead from the objective, through the gradients and the optimizer, to every op and
// back to the objective.
static bool closes_the_loop(const Diagram& diagram) {
  using Kind = Diagram::Box::Kind;
  std::set<int> reached;
  for (std::size_t round = 0; round < diagram.boxes.size(); ++round) {
    for (const Diagram::Arrow& arrow : diagram.arrows) {
      const bool is_seed = arrow.kind == Diagram::Arrow::Kind::seed;
      if (is_seed || reached.contains(arrow.from)) reached.insert(arrow.to);
    }
  }
  return std::ranges::all_of(diagram.arrows, [&](const Diagram::Arrow& arrow) {
    return reached.contains(arrow.to) || diagram.boxes[arrow.from].kind == Kind::input;
  });
}

int main() {
  Graph graph;
  const Node x = graph.input("x", 1);
  const Node mask = graph.input("mask", 1);
  const Node m = graph.parameter("m", Matrix{{0.1F}});
  const Node loss = mean(select(squared_error(square(m * x), square(x)), mask)).named("loss");
  graph.minimize(loss);

  Executor executor;
  Pass pass(graph, executor);
  Optimizer optimizer(graph.parameters(), update_rule("{type: adam, lr: 0.1}"), executor);
  pass.feed(x, Matrix{{1}, {2}, {-3}});
  pass.feed(mask, Matrix{{1}, {1}, {1}});
  for (int step = 0; step < 200; ++step) {
    pass.forward();
    optimizer.step(pass.backward());
  }
  check(std::abs(m.parameter().values()(0, 0) - 1) < 1e-3, "m goes from 0.1 to 1");

  const std::string labelled = to_dot(pass, "adam");
  std::ofstream("labelled.dot") << labelled;
  check(closes_the_loop(diagram_of(pass)), "loss, gradients, optimizer and ops form one loop");
  check(labelled.find("dashed") == std::string::npos, "with labels, nothing is dashed");

  pass.feed(mask, Matrix{{0}, {0}, {0}});
  pass.forward();
  const std::string masked = to_dot(pass, "adam");
  std::ofstream("masked.dot") << masked;
  check(masked.find("dashed") != std::string::npos &&
            masked.find("gradient of m\\nabsent: no label") != std::string::npos,
        "with a mask of false, the way back to m is dashed");

  pass.feed(mask, Matrix{{1}, {1}, {1}});
  m.parameter().values()(0, 0) = 0.5F;
  const auto slope_of = [&](Node objective) {
    graph.minimize(objective);
    pass.forward();
    return pass.backward().front().at(0, 0);
  };
  check(slope_of(loss + NAN) == slope_of(loss),
        "the gradient is the same if the loss's value is NaN");
}
