// tests/train also runs each balancer against PyTorch, and tests/slot_corruption under absence.
#include <lacuna/optim/balancers/dwa.h>
#include <lacuna/optim/balancers/pcgrad.h>

#include <support/errors.h>
#include <support/training.h>

#include <cmath>

namespace lacuna::test {
namespace {

using testing::ElementsAre;
using testing::FloatEq;

TEST(Uncertainty, SettlesAtTheLogOfTheMeanLossHoweverRareTheTask) {
  RunSetup setup;
  setup.recipe.balancer = plugin(catalog().balancers, "uncertainty");
  setup.recipe.schedule = plugin(catalog().schedules, "cosine");
  setup.recipe.rule =
      plugin(catalog().optimizers, parse_yaml("{type: adam, lr: 0.05, weight_decay: 1}"));
  setup.recipe.training.epochs = 200;
  const Simulation data{
      .labelled = [](Index row, Index, Index task) { return task == 0 || row == 9; }};
  Training run(data.problem(), setup);
  for (Parameter* parameter : run.model.parameters()) parameter->frozen = true;
  run.fit();
  for (Index task = 0; task < 2; ++task) {
    EXPECT_NEAR(run.parameter("balancer.flags.log_variance").values()(task, 0),
                std::log(run.trainer.tallies()[Simulation::kFlags].loss(task).value_or(0)), 0.02);
  }
}

TEST(Uncertainty, LeavesAGaussianHeadItsOwnVariance) {
  RunSetup setup;
  setup.architecture["heads"]["values"] = "gaussian";
  setup.recipe.balancer = plugin(catalog().balancers, "uncertainty");
  Training run(Simulation().problem(), setup);
  EXPECT_TRUE(run.model.graph().find_parameter("balancer.flags.log_variance"));
  EXPECT_FALSE(run.model.graph().find_parameter("balancer.values.log_variance"));
}

TEST(Balancers, ServeAModelThatIsTrainedAgain) {
  for (const std::string& name : catalog().balancers.names()) {
    RunSetup setup;
    setup.recipe.balancer = plugin(catalog().balancers, name);
    Training run(Simulation().problem(), setup);
    run.fit();
    Trainer again(run.model, run.problem.dataset, run.trainer.split(), setup.recipe, run.executor);
    again.fit();
    EXPECT_LT(again.progress().objective_sum, run.trainer.progress().objective_sum) << name;
  }
}

TEST(Dwa, ATaskThatIsAbsentForAnEpochKeepsItsWeightAndItsLastLoss) {
  const std::shared_ptr<DwaBalancer> dwa = make<DwaBalancer>({{"temperature", 1}});
  RunSetup setup;
  setup.recipe.balancer = dwa;
  const Training run(Simulation{.flags = 3}.problem(), setup);
  const auto end_epoch = [&](const Matrix& losses) {
    ObservedLabels labels;
    labels.assign(Labels::from_dense(losses));
    std::vector tallies{HeadTally(3), HeadTally(2), HeadTally(2)};
    tallies[0].add(labels, labels.values.data());
    dwa->end_epoch(tallies);
    return std::vector(dwa->weights(0).begin(), dwa->weights(0).end());
  };
  const float e = std::exp(1.0F);
  EXPECT_THAT(end_epoch({{1, 1, 1}}), ElementsAre(1, 1, 1));
  const float kept = 3 * e / (2 + e);
  EXPECT_THAT(end_epoch({{1, 1, 2}}),
              ElementsAre(FloatEq(3 / (2 + e)), FloatEq(3 / (2 + e)), FloatEq(kept)));
  EXPECT_THAT(end_epoch({{2, 1, NAN}}),
              ElementsAre(FloatEq(2 * e / (1 + e)), FloatEq(2 / (1 + e)), FloatEq(kept)));
  EXPECT_THAT(end_epoch({{2, 1, 2}}), ElementsAre(1, 1, 1));
  EXPECT_THAT(end_epoch({{2, 1, -5}}), ElementsAre(1, 1, 1));
  EXPECT_THAT(dwa->weights(1), ElementsAre(1, 1));
}

using Vector = std::vector<double>;

// The paper's algorithm, on whole vectors.
Vector operate(const std::vector<Vector>& heads, Random random) {
  const auto dot = [](const Vector& a, const Vector& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  Vector sum(heads.front().size());
  for (Index own = 0; own < std::ssize(heads); ++own) {
    Vector gradient = heads[own];
    std::vector<Index> order = first_rows(std::ssize(heads));
    random.fork(own).shuffle(std::span(order));
    std::erase(order, own);
    for (const Index other : order) {
      const double part =
          std::min(dot(gradient, heads[other]), 0.0) / dot(heads[other], heads[other]);
      for (std::size_t i = 0; i < sum.size(); ++i) gradient[i] -= part * heads[other][i];
    }
    for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += gradient[i];
  }
  return sum;
}

TEST(PcGrad, EqualsThePapersProjectionsAndSpreadsNoPresence) {
  // For each head, the units that it has of the shared parameter. No head has unit 3.
  const std::vector<std::vector<Id>> units{{0, 1}, {}, {1, 2}, {0, 2}, {0, 1, 2, 3}};
  Executor executor(1);
  for (Index trial = 0; trial < 40; ++trial) {
    const Random random(trial);
    const UnitLayout layout{4, 4, trial % 2 == 0 ? Units::rows : Units::columns};
    const bool with_dense = trial % 4 < 2;
    const std::vector<GradientSum> empty(2, GradientSum(layout));
    std::vector by_head(units.size() - (with_dense ? 0 : 1), empty);
    std::vector<Vector> present_heads;
    Matrix private_values;
    for (std::size_t h = 0; h < by_head.size(); ++h) {
      Matrix values(4, 4);
      for (Index i = 0; i < 16; ++i) values.data()[i] = random.fork(h).uniform(i) - 0.5F;
      ChosenUnits chosen;
      chosen.matrix = values.data();
      chosen.layout = layout;
      chosen.present = units[h];
      const Gradient shared = h == 4 ? Gradient::dense(values) : Gradient::rows(chosen, layout);
      by_head[h][0].add(shared, executor);
      if (h == 0) by_head[h][1].add(Gradient::dense(private_values = values), executor);
      if (!shared) continue;
      const std::vector<float> filled = values_of(shared.to_matrix());
      present_heads.emplace_back(filled.begin(), filled.end());
    }
    std::vector<GradientSum> total = empty;
    make<PcGradBalancer>()->combine(by_head, total, random, executor);
    EXPECT_THAT(values_of(total[0].gradient().to_matrix()),
                testing::Pointwise(testing::FloatNear(1e-5F), operate(present_heads, random)));
    EXPECT_EQ(total[0].gradient().has(3, 3), with_dense);
    EXPECT_EQ(values_of(total[1].gradient().to_matrix()), values_of(private_values));
  }
}

TEST(PcGrad, RefusesAModelWithOneHead) {
  Problem problem = Simulation().problem();
  problem.schema.heads.resize(1);
  problem.dataset.labels.resize(1);
  RunSetup setup;
  setup.architecture = parse_yaml("{heads: {flags: binary}}");
  setup.recipe.balancer = make<PcGradBalancer>();
  EXPECT_THAT([&] { Training(problem, setup).fit(); }, throws_with("between heads", "has one"));
}

}  // namespace
}  // namespace lacuna::test
