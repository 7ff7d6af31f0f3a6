#include <lacuna/train/checkpoint.h>
#include <lacuna/train/history.h>

#include <support/errors.h>
#include <support/files.h>
#include <support/training.h>

#include <cmath>

namespace lacuna::test {
namespace {

using testing::IsEmpty;

RunSetup with_dropout() {
  RunSetup setup;
  for (const char* key : {"trunk.dropout", "trunk.input_dropout", "heads.values.dropout"}) {
    set_at_path(setup.architecture, key, 0.2);
  }
  return setup;
}

TEST(Accumulation, FourPartsEqualOneLargeBatch) {
  const Problem problem = Simulation{.rows = 43}.problem();  // the last step has three parts
  RunSetup setup = with_dropout();
  setup.recipe.rule = plugin(catalog().optimizers,
                             parse_yaml("{type: sgd, lr: 0.05, momentum: 0.9, weight_decay: 0.1}"));
  setup.recipe.optimizer.clip_norm = 1;
  for (const std::string& balancer : catalog().balancers.names()) {
    for (const Reduction reduction : {Reduction::rows, Reduction::labels, Reduction::tasks}) {
      SCOPED_TRACE(balancer + ", reduction " + std::to_string(static_cast<int>(reduction)));
      const auto in_parts = [&](Index parts) {
        setup.recipe.training = {
            .epochs = 4, .batch_size = 16 / parts, .accumulate = parts, .reduction = reduction};
        setup.recipe.balancer = plugin(catalog().balancers, balancer);
        return setup;
      };
      Training whole(problem, in_parts(1));
      Training parts(problem, in_parts(4));
      whole.fit();
      parts.fit();
      EXPECT_NEAR(parts.trainer.progress().objective_sum, whole.trainer.progress().objective_sum,
                  1e-4);
      for (const Parameter* expected : whole.model.graph().parameters()) {
        const Parameter& found = parts.parameter(expected->name());
        EXPECT_THAT(values_of(found.values()),
                    testing::Pointwise(testing::FloatNear(1e-5F), values_of(expected->values())))
            << found.name();
        EXPECT_EQ(parts.trainer.optimizer().state(found).steps,
                  whole.trainer.optimizer().state(*expected).steps);
      }
    }
  }
}

// A run of 15 steps with all kinds of state: shuffling, dropout, averages, validation and history.
struct Resumable {
  Resumable(const Value& rule, const Value& schedule, const Value& balancer)
      : run(Simulation().problem(), setup(rule, schedule, balancer)) {
    run.trainer.observe(history);
  }

  static RunSetup setup(const Value& rule, const Value& schedule, const Value& balancer) {
    RunSetup setup = with_dropout();
    setup.recipe = {.rule = plugin(catalog().optimizers, Value::map({{"type", rule}, {"lr", 0.1}})),
                    .optimizer = {.clip_norm = 1, .average = 0.5},
                    .training = {.epochs = 5, .batch_size = 12},
                    .schedule = plugin(catalog().schedules, schedule),
                    .balancer = plugin(catalog().balancers, balancer)};
    for (Index row = 0; row < 48; ++row) {
      (row < 32 ? setup.split.train : setup.split.valid).push_back(row);
    }
    return setup;
  }

  History history;
  Training run;
};

void expect_to_resume_from_any_step(const Value& rule, const Value& schedule,
                                    const Value& balancer) {
  SCOPED_TRACE(to_yaml(Value::list({rule, schedule, balancer})));
  const TempDir folder;
  Resumable unbroken(rule, schedule, balancer);
  const auto save = [&](Index step) {
    Checkpoint::save(folder / std::to_string(step), unbroken.run.trainer);
  };
  save(0);
  unbroken.run.after_step = [&](Index step, const StepReport&) { save(step); };
  const StateBits expected = unbroken.run.fit();
  for (Index step = 0; step <= 15; ++step) {
    Resumable resumed(rule, schedule, balancer);
    Checkpoint(folder / std::to_string(step)).restore(resumed.run.trainer);
    EXPECT_THAT(resumed.run.fit().differences(expected), IsEmpty()) << "from step " << step;
  }
}

TEST(Resuming, GivesTheSameBitsWithEveryOptimizer) {
  for (const std::string& rule : catalog().optimizers.names()) {
    expect_to_resume_from_any_step(rule, "constant", "fixed");
  }
}

TEST(Resuming, GivesTheSameBitsWithEverySchedule) {
  const Value eager =
      parse_yaml("{step: {step_size: 2}, plateau: {patience: 1, threshold: 0.9, cooldown: 1}}");
  for (const std::string& name : catalog().schedules.names()) {
    Value schedule = eager.find(name) ? eager.at(name) : Value::map();
    schedule["type"] = name;
    schedule["warmup"] = 2;
    expect_to_resume_from_any_step("adam", schedule, "fixed");
  }
}

TEST(Resuming, GivesTheSameBitsWithEveryBalancer) {
  for (const std::string& balancer : catalog().balancers.names()) {
    expect_to_resume_from_any_step("adam", "constant", balancer);
  }
}

TEST(Resuming, AnInterruptSavesAndStopsAfterTheStep) {
  const TempDir folder;
  std::atomic<bool> stop = false;
  Checkpointer checkpointer(folder / "checkpoint", "this run", {}, &stop);
  Resumable broken("adam", "cosine", "dwa");
  broken.run.trainer.observe(checkpointer);
  broken.run.before_update = [&](Index step, auto) { stop = step == 8; };
  EXPECT_THAT([&] { broken.run.fit(); }, throws_with<Interrupted>("after step 8"));

  const Checkpoint checkpoint(folder / "checkpoint");
  EXPECT_EQ(checkpoint.about(), Value("this run"));
  Resumable resumed("adam", "cosine", "dwa");
  checkpoint.restore(resumed.run.trainer);
  EXPECT_THAT(resumed.run.fit().differences(Resumable("adam", "cosine", "dwa").run.fit()),
              IsEmpty());
}

TEST(EarlyStopping, EndsOnTheBestEpochsWeights) {
  RunSetup setup = Resumable::setup("adam", "constant", "fixed");
  setup.recipe.optimizer.average = 0;
  setup.recipe.training.epochs = 100;
  setup.recipe.training.patience = 3;
  Training run(Simulation().problem(), setup);
  std::vector<float> best;
  run.after_epoch = [&](const EpochReport& report) {
    if (report.is_best) best = values_of(run.parameter("trunk.0.weight").values());
  };
  run.fit();
  EXPECT_EQ(run.trainer.progress().epoch, run.trainer.progress().best_epoch + 3);
  EXPECT_EQ(values_of(run.parameter("trunk.0.weight").values()), best);
}

// Lets `spoil` change the weights after step 2, and expects step 3 to fail and to change nothing.
void expect_step_3_to_fail(const std::function<void(Training&)>& spoil, const std::string& blame) {
  const Problem problem =
      Simulation{.labelled = [](Index, Index, Index) { return true; }}.problem();
  for (const std::string& balancer : catalog().balancers.names()) {
    SCOPED_TRACE(balancer);
    RunSetup setup;
    setup.recipe.optimizer = {.clip_norm = 1, .clip_value = 1, .average = 0.5};
    setup.recipe.training.accumulate = 2;
    setup.recipe.balancer = plugin(catalog().balancers, balancer);
    Training run(problem, setup);
    StateBits before;
    run.after_step = [&](Index step, const StepReport&) {
      if (step == 2) spoil(run);
      before = run.state_bits();
    };
    EXPECT_THAT([&] { run.fit(); }, throws_with<NonFinite>("step 3:", blame));
    // Only the epoch's running sums may have seen a part of the batch.
    EXPECT_THAT(run.state_bits().differences(before), testing::Each(testing::StartsWith("epoch/")));
  }
}

TEST(NonFiniteValues, ALossNamesItsTask) {
  for (const float bias : {NAN, 1e30F}) {
    expect_step_3_to_fail(
        [=](Training& run) { run.parameter("heads.values.bias").values()(1, 0) = bias; },
        "the loss of the task 'values.1'");
  }
}

TEST(NonFiniteValues, AGradientNamesItsParameter) {
  expect_step_3_to_fail(
      [](Training& run) {
        // Zeros times huge weights leave the loss finite, and overflow on the way back.
        for (const char* name : {"trunk.0.weight", "trunk.0.bias", "trunk.1.bias"}) {
          fill(run.parameter(name).values(), 0);
        }
        for (const char* name : {"trunk.1.weight", "heads.flags.weight"}) {
          fill(run.parameter(name).values(), 1e30F);
        }
      },
      "the gradient of 'trunk.0.");
}

TEST(Clipping, AHugeButFiniteGradientIsClippedAndNotRefused) {
  Parameter weights("weights", Matrix(1, 2));
  const Matrix huge{{3e30F, -4e30F}};
  std::array gradients{Gradient::dense(huge)};
  Executor executor(1);
  Optimizer(std::array{&weights}, plugin(catalog().optimizers, parse_yaml("{type: sgd, lr: 1}")),
            executor, {.clip_norm = 1})
      .step(gradients);
  EXPECT_THAT(values_of(weights.values()),
              testing::ElementsAre(testing::FloatEq(-0.6F), testing::FloatEq(0.8F)));
}

}  // namespace
}  // namespace lacuna::test
