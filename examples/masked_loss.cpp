// A masked loss gives a gradient that is absent, and a perfect fit one that is zero. Momentum tells
// them apart.
#include <lacuna/lacuna.h>

#include "example.h"

using namespace lacuna;  // NOLINT(google-build-using-namespace)

int main() {
  Graph graph;
  const Node feature = graph.parameter("feature", Matrix{{1}});
  const Node label = graph.input("label", 1);
  const Node mask = graph.input("mask", 1);
  graph.minimize(select(squared_error(feature * 42, label), mask));

  Executor executor;
  Pass pass(graph, executor);
  Optimizer optimizer(graph.parameters(), update_rule("{type: sgd, lr: 1e-4, momentum: 0.9}"),
                      executor);
  const auto step = [&](float target, bool observed) {
    pass.feed(label, Matrix{{target}});
    pass.feed(mask, Matrix{{observed ? 1.0F : 0.0F}});
    pass.forward();
    optimizer.step(pass.backward());
    return pass.gradient(feature);
  };
  const auto value = [&] { return feature.parameter().values()(0, 0); };

  step(40, true);
  const float after_one_step = value();
  check(after_one_step < 1, "a labelled step moves the feature, and builds up momentum");

  const Gradient masked = step(NAN, false);
  check(masked.is_absent() && masked.reason() == Reason::no_label, masked.absence().explain());
  check(value() == after_one_step, "momentum does not move it");
  try {
    masked.at(0, 0);
    check(false, "an absent gradient has a value");
  } catch (const AbsentGradient& error) {
    check(error.reason() == Reason::no_label, "reading it throws, with the reason");
  }

  const Gradient perfect = step(value() * 42, true);
  check(perfect && perfect.at(0, 0) == 0, "with a perfect fit the gradient is present, and zero");
  check(value() < after_one_step, "so momentum does move it");
}
