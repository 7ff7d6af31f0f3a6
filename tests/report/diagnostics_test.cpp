#include <lacuna/report/diagnostics.h>
#include <lacuna/report/tensorboard.h>

#include "support/files.h"
#include "support/training.h"
#include "train/allocation_counter.h"

namespace lacuna::test {
namespace {

using testing::DoubleNear;
using testing::Optional;

template <class Item>
const Item& named(const std::vector<Item>& items, const std::string& name) {
  return items.at(std::ranges::find(items, name, &Item::name) - items.begin());
}

double rms_difference(ConstMatrixView a, ConstMatrixView b) {
  double squares = 0;
  for (Index i = 0; i < a.size(); ++i) squares += std::pow(a.data[i] - b.data[i], 2);
  return std::sqrt(squares / static_cast<double>(a.size()));
}

TEST(Diagnostics, CountsPresentAndAbsentStepsWithTheirReasons) {
  Simulation simulation;  // in 12 batches of 4 rows
  simulation.labelled = [](Index row, Index head, Index task) {
    if (head == Simulation::kFlags) return task == 0 || row % 16 == 0;
    return head == Simulation::kValues && row < 8;
  };
  simulation.has_feature = [](Index, Index feature) { return feature < 2; };
  Training run(simulation.problem(), {});
  run.parameter("trunk.1.bias").frozen = true;
  Diagnostics diagnostics(run.trainer);
  run.trainer.observe(diagnostics);
  run.trainer.fit();
  const Diagnosis diagnosis = diagnostics.diagnose();

  EXPECT_EQ(named(diagnosis.tasks, "flags.0").activity.present_steps, 12);
  EXPECT_EQ(named(diagnosis.tasks, "flags.1").activity.present_steps, 3);
  EXPECT_EQ(named(diagnosis.tasks, "flags.1").activity.absent(Reason::no_label), 9);
  EXPECT_EQ(named(diagnosis.tasks, "values.1").labels, 8);
  const Activity& unlabelled = named(diagnosis.tasks, "kinds.1").activity;
  EXPECT_EQ(unlabelled.moved, 0);
  EXPECT_EQ(unlabelled.gradient, std::nullopt);
  EXPECT_EQ(unlabelled.update, std::nullopt);

  const auto& parameters = diagnosis.parameters;
  EXPECT_EQ(named(parameters, "trunk.1.bias").activity.absent(Reason::frozen), 12);
  EXPECT_EQ(named(parameters, "heads.values.tower.0.weight").activity.absent(Reason::no_label), 10);
  EXPECT_EQ(named(parameters, "trunk.0.weight").units_never_stepped, 4);
  EXPECT_THAT(named(parameters, "trunk.0.weight").present_share,
              Optional(DoubleNear(5.0 / 9, 1e-9)));
}

// After one step of plain SGD, the update is the rate times the gradient, and is all that moved.
TEST(Diagnostics, SizesAreThoseOfTheWeightsThemselves) {
  RunSetup setup;
  setup.recipe.rule = plugin(catalog().optimizers, parse_yaml("{type: sgd, lr: 0.5}"));
  setup.recipe.training.batch_size = 48;
  Training run(Simulation{}.problem(), setup);
  std::vector<Matrix> before;
  for (const Parameter* parameter : run.model.parameters()) {
    before.emplace_back(parameter->values());
  }
  const Matrix kinds_before(run.parameter("heads.kinds.weight").values());
  Diagnostics diagnostics(run.trainer);
  run.trainer.observe(diagnostics);
  run.trainer.fit();
  const Diagnosis diagnosis = diagnostics.diagnose();

  const auto expect_sizes = [](const Activity& activity, double moved) {
    EXPECT_GT(moved, 0);
    EXPECT_NEAR(activity.moved, moved, 1e-6);
    EXPECT_THAT(activity.update, Optional(DoubleNear(moved, 1e-6)));
    EXPECT_THAT(activity.gradient, Optional(DoubleNear(2 * moved, 1e-6)));
  };
  for (std::size_t i = 0; i < before.size(); ++i) {
    SCOPED_TRACE(diagnosis.parameters[i].name);
    expect_sizes(diagnosis.parameters[i].activity,
                 rms_difference(before[i], run.model.parameters()[i]->values()));
  }
  expect_sizes(named(diagnosis.tasks, "kinds.0").activity,
               rms_difference(kinds_before.view().row_range(0, 3),
                              run.parameter("heads.kinds.weight").values().row_range(0, 3)));
}

TEST(Diagnostics, ALargeTensorIsSampled) {
  Parameter parameter("wide", Matrix(4000, 300));
  StartingWeights start(parameter, {});
  start.remember();
  const Matrix before(parameter.values());
  for (Index i = 0; i < before.size(); ++i) parameter.values().data[i] = Random(1).uniform(i);
  EXPECT_LE(start.rows() * start.cols(), 1 << 15);
  EXPECT_NEAR(start.moved(0, start.rows()), rms_difference(before, parameter.values()), 0.01);
}

TEST(Diagnostics, FindsAParameterWithNoPathToALoss) {
  const Problem problem = Simulation{}.problem();
  const RunSetup setup;
  Model model(Architecture::from_value(setup.architecture, catalog()), problem.schema,
              problem.dataset, first_rows(48), 7);
  model.graph().parameter("stray", 2, 2, 1.0);
  Executor executor(1);
  Trainer trainer(model, problem.dataset, {first_rows(48)}, setup.recipe, executor);
  Diagnostics diagnostics(trainer);
  trainer.observe(diagnostics);
  trainer.fit();
  const std::vector<Finding> findings = diagnostics.diagnose().findings;
  ASSERT_EQ(findings.size(), 1);
  EXPECT_EQ(findings[0].kind, "no_path");
  EXPECT_THAT(findings[0].subjects, testing::ElementsAre("stray"));
}

TEST(Diagnostics, ChangeNoWeightAndAllocateNothingInAWarmStep) {
  RunSetup setup;
  setup.recipe.training = {.epochs = 3, .batch_size = 2, .shuffle = false};
  const Problem problem = Simulation{.rows = 200, .flags = 40}.problem();
  Training plain(problem, setup);
  plain.trainer.fit();

  Training run(problem, setup);
  const TempDir dir;
  Diagnostics diagnostics(run.trainer);
  TensorBoard tensorboard(dir.path());
  run.trainer.observe(diagnostics);
  run.trainer.observe(tensorboard);
  std::optional<AllocationCounter> counter;
  Index allocations = -1;
  run.after_step = [&](Index step, const StepReport&) {
    if (step == 201) counter.emplace();
    if (step == 300 && counter) allocations = counter->own();
  };
  run.trainer.fit();
  EXPECT_EQ(allocations, 0);
  EXPECT_EQ(values_of(run.parameter("trunk.0.weight").values()),
            values_of(plain.parameter("trunk.0.weight").values()));
}

TEST(Timeline, KeepsEachBinsMeanAsItMerges) {
  Timeline timeline(2);
  for (int step = 1; step <= 1001; ++step) {
    const std::span<double> sums = timeline.next_step();
    sums[0] += step;
    sums[1] += 1;
  }
  ASSERT_EQ(timeline.end_of(timeline.bins() - 1), 1001);
  for (Index bin = 0; bin < timeline.bins(); ++bin) {
    const Index first = bin == 0 ? 1 : timeline.end_of(bin - 1) + 1;
    EXPECT_EQ(2 * timeline.mean(bin, 0), first + timeline.end_of(bin));
    EXPECT_EQ(timeline.mean(bin, 1), 1);
  }
}

}  // namespace
}  // namespace lacuna::test
