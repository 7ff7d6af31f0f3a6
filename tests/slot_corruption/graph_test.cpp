// What must hold for every optimizer, on graphs and gradients that are made by hand.
#include <lacuna/graph/ops.h>

#include "every_rule.h"

#include <limits>

namespace lacuna::test {
namespace {

constexpr float kNotANumber = std::numeric_limits<float>::quiet_NaN();

// Three tasks in one fused head, with dense targets and a mask, on a frozen and a trained layer.
struct HandBuilt {
  HandBuilt(const RuleVariant& variant, OptimizerSettings settings) {
    const Node hidden = linear("trained", {linear("frozen", {x}, 4)}, 4);
    const Node predictions = matmul(hidden, head) + bias + stop_gradient(stopped);
    graph.minimize(sum(select(squared_error(predictions, targets), mask)));
    graph.find_parameter("frozen.weight").parameter().frozen = true;
    optimizer.emplace(graph.parameters(), variant.rule(), executor, settings);
    pass.feed(x, Matrix{{1, -2}, {0.5F, 3}});
  }

  // `junk` goes into every target that is masked.
  StepResult step(const Matrix& observed, float junk = 0) {
    Matrix values{{1, 2, 3}, {-1, 0, 2}};
    for (Index i = 0; i < values.size(); ++i) {
      if (observed.data()[i] == 0) values.data()[i] = junk;
    }
    pass.feed(targets, values);
    pass.feed(mask, observed);
    loss = pass.forward();
    return optimizer->step(pass.backward());
  }

  UnitState state(std::string_view name, Index unit = 0) {
    return UnitState::of(*optimizer, graph.find_parameter(name).parameter(), unit);
  }

  Executor executor{1};
  Graph graph;
  Node x = graph.input("x", 2);
  Node targets = graph.input("targets", 3);
  Node mask = graph.input("mask", 3);
  Node head = graph.parameter("head", 4, 3, 0.5);
  Node bias = graph.parameter("bias", 1, 3, 0.5);
  Node stopped = graph.parameter("stopped", 1, 3, 0.5);
  Node unconnected = graph.parameter("unconnected", 2, 2, 0.5);
  Pass pass{graph, executor};
  std::optional<Optimizer> optimizer;
  double loss = 0;
};

class ByHand : public testing::TestWithParam<RuleVariant> {
 protected:
  const OptimizerSettings settings{.clip_norm = 0.5, .clip_value = 0.1, .average = 0.9};
  const Matrix all{{1, 1, 1}, {1, 1, 1}};
  const Matrix without_task_1{{1, 0, 0}, {1, 0, 1}};
  const Matrix none{{0, 0, 0}, {0, 0, 0}};
};

TEST_P(ByHand, AColumnOfAFusedHeadRests) {
  HandBuilt run(GetParam(), settings);
  run.step(all);
  const std::array before{run.state("head", 1), run.state("bias", 1)};
  for (int i = 0; i < 1000; ++i) run.step(without_task_1);
  EXPECT_EQ((std::array{run.state("head", 1), run.state("bias", 1)}), before);
  EXPECT_EQ(before[0].steps, 1);
  EXPECT_EQ(run.state("head", 2).steps, 1001);
}

TEST_P(ByHand, JunkInMaskedCellsChangesNothing) {
  const auto train = [&](float junk) {
    HandBuilt run(GetParam(), settings);
    EXPECT_TRUE(run.step(without_task_1, junk).clipped);
    for (int i = 0; i < 8; ++i) run.step(without_task_1, junk);
    return StateBits::of(*run.optimizer);
  };
  EXPECT_THAT(train(kNotANumber).differences(train(0)), testing::IsEmpty());
  EXPECT_THAT(train(1e30F).differences(train(0)), testing::IsEmpty());
}

TEST_P(ByHand, JunkInAnAbsentUnitsGradientStorageChangesNothing) {
  const auto train = [&](Units units, WhenAbsent absent, float junk) {
    Parameter weights("weights", Matrix{{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}, units);
    Matrix storage{{3, -1, 2}, {1, 4, -2}, {-5, 2, 1}};
    ChosenUnits chosen;
    chosen.matrix = storage.data();
    chosen.layout = weights.layout();
    for (Id unit = 0; unit < chosen.layout.count(); ++unit) {
      if (unit == 1) {
        fill(chosen.layout.unit(storage.data(), unit), junk);
      } else {
        chosen.present.push_back(unit);
      }
    }
    Executor executor(1);
    OptimizerSettings with_mode = settings;
    with_mode.absent = absent;
    Optimizer optimizer(std::array{&weights}, GetParam().rule(), executor, with_mode);
    for (int i = 0; i < 8; ++i) {
      std::array gradients{Gradient::rows(chosen, chosen.layout)};
      EXPECT_TRUE(optimizer.step(gradients).clipped);
    }
    return StateBits::of(optimizer);
  };
  for (const Units units : {Units::rows, Units::columns, Units::cells}) {
    for (const WhenAbsent absent : {WhenAbsent::skip, WhenAbsent::zero}) {
      const StateBits clean = train(units, absent, 0);
      EXPECT_THAT(train(units, absent, kNotANumber).differences(clean), testing::IsEmpty());
      EXPECT_THAT(train(units, absent, 1e30F).differences(clean), testing::IsEmpty());
    }
  }
}

TEST_P(ByHand, ABatchWithNoLabelIsNoStep) {
  HandBuilt run(GetParam(), settings);
  run.step(all);
  const StateBits before = StateBits::of(*run.optimizer);
  const StepResult result = run.step(none, kNotANumber);
  EXPECT_FALSE(result.stepped);
  EXPECT_EQ(result.norm, std::nullopt);
  EXPECT_EQ(run.loss, 0);
  EXPECT_THAT(StateBits::of(*run.optimizer).differences(before), testing::IsEmpty());
}

TEST_P(ByHand, AModelsBatchWithNoLabelIsNoStep) {
  Training run(Simulation{.labelled = [](Index row, Index, Index) { return row > 3; }}.problem(),
               {});
  Optimizer optimizer(run.model.parameters(), GetParam().rule(), run.executor, settings);
  const StateBits before = StateBits::of(optimizer);
  Batcher batcher(run.problem.dataset);
  Pass pass(run.model.graph(), run.executor);
  pass.feed(batcher.gather(first_rows(4)));
  for (const Reduction reduction : {Reduction::rows, Reduction::labels, Reduction::tasks}) {
    EXPECT_EQ(pass.forward({.reduction = reduction}), 0);
    EXPECT_FALSE(optimizer.step(pass.backward()).stepped);
  }
  EXPECT_THAT(StateBits::of(optimizer).differences(before), testing::IsEmpty());
}

TEST_P(ByHand, FrozenAndUnconnectedParametersRestEvenWithAbsentZero) {
  HandBuilt run(GetParam(), {.absent = WhenAbsent::zero, .average = 0.9});
  const auto resting = [&] {
    return std::array{run.state("frozen.weight"), run.state("stopped"), run.state("unconnected")};
  };
  const std::array before = resting();
  for (const Matrix& observed : {all, without_task_1, none}) run.step(observed);
  EXPECT_EQ(resting(), before);
  EXPECT_EQ(run.state("head", 1).steps, 3);
  EXPECT_EQ(run.state("trained.weight").steps, 3);
}

INSTANTIATE_TEST_SUITE_P(EveryRule, ByHand, testing::ValuesIn(every_rule()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace lacuna::test
