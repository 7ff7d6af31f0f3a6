#include "graph/random_graph.h"
#include "support/errors.h"

namespace lacuna::test {
namespace {

struct Census {
  Index present = 0;
  Index absent = 0;
};

// Each weight must be present exactly if the reference reaches it, with the reference's slope.
void check_against_reference(RandomGraph& sample, const std::vector<Node>& losses,
                             std::span<const Gradient> gradients, Census& census) {
  constexpr double kStep = 1e-5;
  const auto reached = sample.objective(losses).sources;
  Index weight = 0;
  for (std::size_t p = 0; p < gradients.size(); ++p) {
    const UnitLayout layout = sample.graph.parameters()[p]->layout();
    for (Index i = 0; i < layout.size(); ++i, ++weight) {
      ASSERT_EQ(gradients[p].has(i / layout.cols, i % layout.cols), reached[weight]) << weight;
      ++(reached[weight] ? census.present : census.absent);
      if (!reached[weight] || weight % 3 != 0) continue;
      const double above = sample.objective(losses, weight, kStep).value;
      const double slope = (above - sample.objective(losses, weight, -kStep).value) / (2 * kStep);
      ASSERT_NEAR(gradients[p].at(i / layout.cols, i % layout.cols), slope,
                  2e-4 * (1 + std::abs(slope)))
          << weight;
    }
  }
}

TEST(RandomGraphs, AgreeWithReachabilityAndFiniteDifferences) {
  Executor executor(1);
  Census census;
  for (std::uint64_t seed = 0; seed < 400 && !HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    RandomGraph sample(seed, executor);
    const double objective = sample.objective(sample.losses).value;
    ASSERT_NEAR(sample.pass.forward(), objective, 1e-4 * (1 + std::abs(objective)));
    const std::vector<Node> one_loss{sample.losses.front()};
    check_against_reference(sample, one_loss, sample.pass.backward(one_loss.front()), census);
    check_against_reference(sample, sample.losses, sample.pass.backward(), census);

    // Whatever training skipped, a value that is asked for is whole.
    sample.objective(sample.losses);
    for (const Node node : sample.nodes()) {
      const reference::Cells& cells = sample.value(node);
      Matrix expected(cells.rows, cells.cols);
      std::ranges::transform(cells.numbers, expected.data(), &reference::Number::value);
      ASSERT_TRUE(cells_match(sample.pass.value(node), expected, 1e-4)) << node.describe();
    }
  }
  EXPECT_GT(census.present, 2000);
  EXPECT_GT(census.absent, 2000);
}

class Absences : public testing::Test {
 public:
  Graph graph;
  Executor executor{1};
  Pass pass{graph, executor};
  Node x = graph.input("x", 3);
};

TEST_F(Absences, ABranchWithoutLabelsIsNotComputed) {
  const Node trunk = linear("trunk", {x}, 4);
  const Node seen = linear("seen", {trunk}, 1);
  const Node unseen = linear("unseen", {trunk}, 1);
  const Node masked = linear("masked", {trunk}, 1);
  const Node cut_off = linear("cut off", {trunk}, 1);
  const Node some = graph.labels("some", 1);
  const Node none = graph.labels("none", 1);
  graph.minimize({squared_error(slice(concat({cut_off, seen}), 1, 1), some),
                  mean(squared_error(unseen, none)), select(masked, scalar(x, 0))});
  pass.feed(x, random_values(2, 3, 1));
  pass.feed(some, Labels::from_dense(Matrix{{1}, {2}}));
  pass.feed(none, Labels::from_dense(Matrix{{kNotANumber}, {kNotANumber}}));
  EXPECT_GT(pass.forward(), 0);
  pass.backward();
  EXPECT_TRUE(pass.was_computed(seen));
  EXPECT_TRUE(pass.gradient(graph.find_parameter("trunk.weight")).is_dense());
  for (const Node branch : {unseen, masked, cut_off}) {
    EXPECT_FALSE(pass.was_computed(branch)) << branch.name();
    EXPECT_TRUE(pass.gradient(graph.find_parameter(branch.name() + ".weight")).is_absent());
  }

  pass.feed(some, Labels::from_dense(Matrix{{kNotANumber}, {kNotANumber}}));
  EXPECT_EQ(pass.forward(), 0);
  EXPECT_FALSE(pass.was_computed(trunk));
  for (const Gradient& gradient : pass.backward()) EXPECT_EQ(gradient.reason(), Reason::no_label);
}

TEST_F(Absences, EachHasItsReasonAndNoValues) {
  const auto weight = [&](const char* name) { return graph.parameter(name, 1, 3, 1.0); };
  const Node unused = weight("unused");
  const Node frozen = weight("frozen");
  const Node stopped = weight("stopped");
  const Node masked = weight("masked");
  const Node zero = weight("zero");
  frozen.parameter().frozen = true;
  graph.minimize(frozen + stop_gradient(stopped * 2) + select(masked, scalar(x, 0)) + zero * 0);
  pass.forward();
  pass.backward();
  EXPECT_EQ(pass.gradient(unused).reason(), Reason::no_path);
  EXPECT_EQ(pass.gradient(frozen).reason(), Reason::frozen);
  EXPECT_EQ(pass.gradient(stopped).reason(), Reason::frozen);
  EXPECT_THAT([&] { pass.gradient(masked).at(0, 0); },
              throws_with<AbsentGradient>("'masked' is absent: no label"));
  EXPECT_THAT([&] { pass.gradient(unused).to_matrix(); },
              throws_with<AbsentGradient>("no path to a loss"));
  EXPECT_TRUE(cells_match(pass.gradient(zero).dense_values(), Matrix(1, 3), 0));
}

TEST_F(Absences, WhatLiesInMaskedCellsReachesNoGradient) {
  const Node target = graph.input("target", 2);
  const Node classes = graph.input("classes", 1);
  const Node mask = graph.input("mask", 2);
  const Node row_mask = graph.input("row mask", 1);
  const Node first = linear("first", {x}, 4, {Activation::gelu});
  const Node normal = layer_norm("norm", matmul(first, graph.parameter("w", 4, 2, 1.0)));
  const Node y = mixture(softmax(normal), {exp(normal), slice(first, 1, 2)}) / (normal + 9);
  graph.minimize({select(squared_error(y, target) + binary_cross_entropy(y, target), mask),
                  select(square(y * target), mask),
                  select(softmax_cross_entropy(y, classes), row_mask)});
  pass.feed(mask, Matrix{{1, 0}, {0, 0}, {1, 1}});
  pass.feed(row_mask, Matrix{{1}, {0}, {0}});
  const auto results_with = [&](float gap) {
    pass.feed(x, Matrix{{1, 2, 3}, {gap, gap, gap}, {0, -1, 1}});
    pass.feed(target, Matrix{{1, gap}, {gap, gap}, {0, 1}});
    pass.feed(classes, Matrix{{1}, {gap}, {gap}});
    std::vector results{Matrix{{static_cast<float>(pass.forward())}}};
    for (const Gradient& gradient : pass.backward()) results.push_back(gradient.to_matrix());
    return results;
  };
  const std::vector<Matrix> expected = results_with(0);
  for (const float gap : {kNotANumber, 1e30F, -std::numeric_limits<float>::infinity()}) {
    const std::vector<Matrix> actual = results_with(gap);
    for (std::size_t i = 0; i < actual.size(); ++i) {
      EXPECT_TRUE(cells_match(actual[i], expected[i], 0)) << gap << " in result " << i;
    }
  }
}

TEST_F(Absences, MisuseOfAPassIsExplained) {
  const Node y = linear("y", {x}, 1);
  EXPECT_THAT([&] { pass.forward(); }, throws_with("call Graph::minimize"));
  graph.minimize(y);
  EXPECT_THAT([&] { pass.forward(); }, throws_with("'x' has not been fed"));
  EXPECT_THAT([&] { pass.feed(x, Matrix(2, 4)); }, throws_with("[batch, 3] was fed 4 columns"));
  pass.feed(x, Matrix(2, 3));
  EXPECT_THAT([&] { pass.backward(); }, throws_with("call forward"));
  pass.forward();
  EXPECT_THAT([&] { pass.gradient(y); }, throws_with("call backward"));
  EXPECT_THAT([&] { pass.backward(x); }, throws_with("was not given to minimize"));
  pass.feed(graph.input("other", 1), Matrix(5, 1));
  EXPECT_THAT([&] { pass.forward(); }, throws_with("'x' was fed 2 rows, but 'other' was fed 5"));
}

}  // namespace
}  // namespace lacuna::test
