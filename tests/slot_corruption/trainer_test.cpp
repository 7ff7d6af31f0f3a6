// What must hold for every optimizer, on a model with dense and sparse input, linear heads and
// towers, through the Trainer.
#include "every_rule.h"

#include <algorithm>

namespace lacuna::test {
namespace {

using testing::IsEmpty;

constexpr Index kRareFeature = 5;

// Only one row labels the head `kinds` and the other heads' second tasks, and has the rare feature.
Problem rare_in_row(Index rare_row, Index rows) {
  return Simulation{.rows = rows,
                    .labelled =
                        [=](Index row, Index head, Index task) {
                          return row == rare_row || (task == 0 && head != Simulation::kKinds);
                        },
                    .has_feature =
                        [=](Index row, Index feature) {
                          return feature == kRareFeature ? row == rare_row
                                                         : (row + feature) % 2 == 0;
                        }}
      .problem();
}

using NamedUnits = std::map<std::string, UnitState>;

// The units that only the rare row makes present.
NamedUnits rare_units(Training& run) {
  NamedUnits units;
  const auto add = [&](const std::string& name, Index unit) {
    units[name + " " + std::to_string(unit)] =
        UnitState::of(run.trainer.optimizer(), run.parameter(name), unit);
  };
  add("trunk.0.weight", Simulation().dense + kRareFeature);
  for (const std::string part : {"weight", "bias"}) {
    add("heads.flags." + part, 1);
    add("heads.values." + part, 1);
    add("heads.values.tower.0." + part, 1);
    for (Index output = 0; output < 3 + 4; ++output) add("heads.kinds." + part, output);
  }
  if (run.model.graph().find_parameter("balancer.flags.log_variance")) {
    for (const std::string head : {"flags", "kinds", "values"}) {
      add("balancer." + head + ".log_variance", 1);
    }
  }
  return units;
}

// The rare units after the first step, which has the rare row, and after the last.
std::pair<NamedUnits, NamedUnits> first_and_last(Training& run) {
  std::pair<NamedUnits, NamedUnits> units;
  run.after_step = [&](Index step, const StepReport&) {
    if (step == 1) units.first = rare_units(run);
    if (step == run.trainer.steps_per_epoch()) units.second = rare_units(run);
  };
  run.fit();
  return units;
}

class ThroughTheTrainer : public testing::TestWithParam<RuleVariant> {
 protected:
  ThroughTheTrainer() {
    setup.recipe.rule = GetParam().rule();
    setup.recipe.optimizer = {.clip_norm = 0.5, .average = 0.9};
    setup.recipe.training.batch_size = 1;
  }

  RunSetup setup;
};

TEST_P(ThroughTheTrainer, AUnitLabelledOnceRestsForAThousandSteps) {
  Training run(rare_in_row(0, 1001), setup);
  const NamedUnits initial = rare_units(run);
  const auto [first, last] = first_and_last(run);
  ASSERT_EQ(run.trainer.optimizer().steps(), 1001);
  for (const auto& [name, unit] : first) {
    EXPECT_EQ(unit.steps, 1) << name;
    EXPECT_NE(unit.weights, initial.at(name).weights) << name;
    EXPECT_EQ(last.at(name), unit) << name;
  }
}

TEST_P(ThroughTheTrainer, WithAbsentZeroItDoesNotRest) {
  setup.recipe.optimizer.absent = WhenAbsent::zero;
  Training run(rare_in_row(0, 1001), setup);
  const auto [first, last] = first_and_last(run);
  for (const auto& [name, unit] : last) {
    EXPECT_EQ(unit.steps, 1001) << name;
    EXPECT_NE(unit.weights, first.at(name).weights) << name;
    EXPECT_NE(unit.average, first.at(name).average) << name;
  }
  const UnitState& task = last.at("heads.flags.weight 1");
  EXPECT_TRUE(task.slots.empty() || task.slots != first.at("heads.flags.weight 1").slots);
}

TEST_P(ThroughTheTrainer, ItRestsUnderEveryBalancerAndUnderAccumulation) {
  setup.recipe.training.accumulate = 3;
  for (const std::string& balancer : catalog().balancers.names()) {
    setup.recipe.balancer = plugin(catalog().balancers, balancer);
    Training run(rare_in_row(1, 60), setup);
    const auto [first, last] = first_and_last(run);
    for (const auto& [name, unit] : first) {
      EXPECT_EQ(unit.steps, 1) << balancer << ": " << name;
      EXPECT_EQ(last.at(name), unit) << balancer << ": " << name;
    }
  }
}

TEST_P(ThroughTheTrainer, AUnitFirstLabelledAtStep500TakesTheStepOfStep1) {
  Training late(rare_in_row(499, 500), setup);
  setup.split.train = {499};
  Training early(rare_in_row(499, 500), setup);
  const NamedUnits initial = rare_units(late);
  late.after_step = [&](Index step, const StepReport&) {
    if (step != 499) return;
    EXPECT_EQ(rare_units(late), initial);
    // With the other weights put back, both runs see the same gradient.
    for (const Parameter* parameter : early.model.parameters()) {
      copy(parameter->values(), late.parameter(parameter->name()).values());
    }
  };
  late.fit();
  early.fit();
  EXPECT_NE(rare_units(late), initial);
  EXPECT_EQ(rare_units(late), rare_units(early));
}

TEST_P(ThroughTheTrainer, AGradientThatIsPresentAndZeroSteps) {
  set_at_path(setup.architecture, "trunk.activation", "relu");
  Training run(rare_in_row(0, 1), setup);
  fill(run.parameter("trunk.1.bias").values(), -100);  // every unit of that layer is dead
  const std::span<Parameter* const> trunk = run.model.trunk_parameters();
  const Matrix before(run.parameter("trunk.1.weight").values());
  run.before_update = [&](Index, std::span<const Gradient> gradients) {
    for (const Gradient& gradient : gradients.first(trunk.size())) {
      EXPECT_THAT(values_of(gradient.to_matrix()), testing::Each(0.0F));
    }
  };
  run.fit();
  for (const auto& [name, unit] : rare_units(run)) EXPECT_EQ(unit.steps, 1) << name;
  EXPECT_THAT(run.trainer.optimizer().state(run.parameter("trunk.1.weight")).steps,
              testing::Each(1));
  EXPECT_NE(values_of(run.parameter("trunk.1.weight").values()), values_of(before));
}

TEST_P(ThroughTheTrainer, JunkInLabelsOfWeightZeroChangesNothing) {
  const Problem clean = rare_in_row(3, 12);
  Problem junk = clean;
  const SparseMatrix& cells = clean.dataset.labels[Simulation::kValues].cells;
  Labels& padded = junk.dataset.labels[Simulation::kValues] = Labels{.cells = {.cols = 2}};
  for (Index row = 0; row < cells.rows(); ++row) {
    for (Index task = 0; task < 2; ++task) {
      const bool observed = task < cells.row_size(row);
      padded.cells.push(task, observed ? cells.values[cells.starts[row] + task] : 1e30F);
      padded.weights.push_back(observed ? 1 : 0);
    }
    padded.cells.end_row();
  }
  EXPECT_THAT(Training(junk, setup).fit().differences(Training(clean, setup).fit()), IsEmpty());
}

TEST_P(ThroughTheTrainer, UnlabelledRowsChangeNothing) {
  const auto is_labelled = [](Index row) { return row % 3 == 1; };
  const Problem problem = Simulation{.labelled = [&](Index row, Index head, Index task) {
                            return is_labelled(row) && Simulation().labelled(row, head, task);
                          }}.problem();
  set_at_path(setup.architecture, "trunk.dropout", 0.25);
  setup.recipe.training = {.epochs = 2, .batch_size = 5};
  const StateBits with_them = Training(problem, setup).fit();
  std::ranges::copy_if(first_rows(problem.dataset.rows()), std::back_inserter(setup.split.train),
                       is_labelled);
  EXPECT_THAT(Training(problem, setup).fit().differences(with_them), IsEmpty());
}

// The products, the sparse layer, the heads, the norm and the update all have several shards.
Problem large_problem() {
  static const Problem problem =
      Simulation{.rows = 384, .dense = 64, .sparse = 400, .flags = 300}.problem();
  return problem;
}

void expect_the_same_bits_on_any_threads(RunSetup setup, const std::string& balancer) {
  set_at_path(setup.architecture, "trunk", parse_yaml("{hidden: [256, 256], dropout: 0.1}"));
  set_at_path(setup.architecture, "trunk.type", "mlp");
  set_at_path(setup.architecture, "heads.values.hidden", 64);
  const auto fit_on = [&](int threads) {
    setup.threads = threads;
    setup.recipe.balancer = plugin(catalog().balancers, balancer);
    return Training(large_problem(), setup).fit();
  };
  const StateBits on_one = fit_on(1);
  EXPECT_THAT(fit_on(2).differences(on_one), IsEmpty()) << balancer;
  EXPECT_THAT(fit_on(5).differences(on_one), IsEmpty()) << balancer;
}

TEST_P(ThroughTheTrainer, OneTwoAndFiveThreadsGiveTheSameBits) {
  setup.recipe.training.batch_size = 192;
  expect_the_same_bits_on_any_threads(setup, "fixed");
}

TEST(Balancing, OneTwoAndFiveThreadsGiveTheSameBits) {
  RunSetup setup;
  setup.recipe.training = {.epochs = 3, .batch_size = 192, .accumulate = 2};
  for (const std::string& balancer : catalog().balancers.names()) {
    expect_the_same_bits_on_any_threads(setup, balancer);
  }
}

INSTANTIATE_TEST_SUITE_P(EveryRule, ThroughTheTrainer, testing::ValuesIn(every_rule()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace lacuna::test
