// A head over many tasks that a user builds from matmul, a bias and a mask is as safe as a
// built-in.
#include <lacuna/graph/ops.h>

#include "every_rule.h"

#include <cmath>

namespace lacuna::test {
namespace {

// The ways to write one: tasks as the weight's columns or rows, and a mask or a labels input.
enum class Spelling { masked_loss, masked_outputs, labels_input };

struct FusedHead {
  static constexpr Index kTasks = 70;
  static constexpr Index kRare = 33;

  FusedHead(const RuleVariant& variant, Spelling spelling, WhenAbsent absent) {
    const Node hidden = linear("trunk", {graph.input("x", 2)}, 5, {Activation::tanh});
    const bool by_row = spelling == Spelling::masked_outputs;
    weight = graph.parameter("weight", by_row ? kTasks : 5, by_row ? 5 : kTasks, 0.5);
    const Node outputs = matmul(hidden, weight, {.transpose_b = by_row}) + bias;
    const Node targets = graph.input("targets", kTasks);
    const Node mask = graph.input("mask", kTasks);
    const Node labels = graph.labels("labels", kTasks);
    if (spelling == Spelling::masked_loss) {
      graph.minimize(mean(select(binary_cross_entropy(outputs, targets), mask)));
    } else if (spelling == Spelling::masked_outputs) {
      graph.minimize(sum(square(select(outputs, mask) - select(targets, mask))));
    } else {
      graph.minimize(squared_error(outputs, labels));
    }
    optimizer.emplace(graph.parameters(), variant.rule(), executor,
                      OptimizerSettings{.clip_norm = 1, .absent = absent, .average = 0.9});
  }

  static Dataset labelled_for(const std::vector<Index>& tasks) {
    Matrix targets(2, kTasks);
    Matrix mask(2, kTasks);
    fill(targets, NAN);
    for (const Index task : tasks) targets(task % 2, task) = mask(task % 2, task) = 1;
    return {{{Matrix{{1, -2}, {0.5F, 3}}}, {targets}, {mask}}, {Labels::from_dense(targets)}};
  }

  void train(const std::vector<Index>& tasks, int steps) {
    const Dataset batch = labelled_for(tasks);
    pass.feed(batch);
    for (int step = 0; step < steps; ++step) {
      pass.forward();
      optimizer->step(pass.backward());
    }
  }

  std::vector<UnitState> state(Index task) const {
    return {UnitState::of(*optimizer, weight.parameter(), task),
            UnitState::of(*optimizer, bias.parameter(), task)};
  }

  Executor executor{1};
  Graph graph;
  Node bias = graph.parameter("bias", 1, kTasks, 0.5);
  Node weight;
  Pass pass{graph, executor};
  std::optional<Optimizer> optimizer;
};

class FusedByHand : public testing::TestWithParam<RuleVariant> {};

TEST_P(FusedByHand, ATaskLabelledOnceRestsForAThousandSteps) {
  using enum Spelling;
  for (const Spelling spelling : {masked_loss, masked_outputs, labels_input}) {
    SCOPED_TRACE(static_cast<int>(spelling));
    FusedHead head(GetParam(), spelling, WhenAbsent::skip);
    const std::vector<UnitState> never_labelled = head.state(1);
    head.train({0, FusedHead::kRare}, 1);
    const std::vector<UnitState> labelled_once = head.state(FusedHead::kRare);
    head.train({0, FusedHead::kRare - 1, FusedHead::kRare + 1, FusedHead::kTasks - 1}, 1000);
    EXPECT_EQ(labelled_once.front().steps, 1);
    EXPECT_EQ(head.state(FusedHead::kRare), labelled_once);
    EXPECT_EQ(head.state(1), never_labelled);
    EXPECT_EQ(head.state(0).front().steps, 1001);

    FusedHead conventional(GetParam(), spelling, WhenAbsent::zero);
    conventional.train({0}, 5);
    EXPECT_NE(conventional.state(1).front().weights, never_labelled.front().weights);
  }
}

INSTANTIATE_TEST_SUITE_P(EveryRule, FusedByHand, testing::ValuesIn(every_rule()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace lacuna::test
