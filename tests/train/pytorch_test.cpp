// Whole runs against PyTorch in float64, from tests/fixtures/make_training.py.
#include <lacuna/core/json.h>

#include <support/files.h>
#include <support/training.h>

#include <cmath>

namespace lacuna::test {
namespace {

const Value& reference() {
  static const Value fixture =
      parse_json(contents_of(source_path("tests/fixtures/training.json")), "training.json");
  return fixture;
}

Matrix reference_matrix(const std::string& name) {
  const std::span<const Value> rows = reference().at(name).items();
  Matrix matrix(std::ssize(rows), rows.front().size());
  for (Index r = 0; r < matrix.rows(); ++r) {
    for (Index c = 0; c < matrix.cols(); ++c) {
      const Value& cell = rows[r].items()[c];
      matrix(r, c) = cell.is_null() ? NAN : static_cast<float>(cell.number());
    }
  }
  return matrix;
}

Problem problem_of(const Value& run) {
  Problem problem;
  for (const std::string& name : run.at("inputs").texts()) {
    const Matrix values = reference_matrix(name);
    problem.add_features(name == "dense" ? Features{SharedMatrix(values)}
                                         : Features{Labels::from_masked(values, values).cells});
  }
  for (const std::string& name : run.at("heads").keys()) {
    const auto head = plugin(catalog().heads, run.at("heads").at(name).at("type"));
    problem.add_head(name, head->label_kind(), Labels::from_dense(reference_matrix(name)));
  }
  return problem;
}

RunSetup setup_of(const Value& run) {
  RunSetup setup;
  setup.architecture["trunk"]["hidden"] = run.at("hidden");
  setup.architecture["trunk"]["activation"] = run.at("activation");
  setup.architecture["heads"] = run.at("heads");
  Options options(run);
  Recipe& recipe = setup.recipe;
  recipe.rule = plugin(catalog().optimizers, run.at("optimizer"));
  recipe.schedule = catalog().schedules.create(options.plugin("schedule", "constant", ""));
  recipe.balancer = catalog().balancers.create(options.plugin("balancer", "fixed", ""));
  recipe.optimizer = {options.number("clip_norm", 0, ""), options.number("clip_value", 0, ""),
                      options.has("absent") ? WhenAbsent::zero : WhenAbsent::skip,
                      options.number("average", 0, "")};
  recipe.training.epochs = reference().at("epochs").integer();
  recipe.training.batch_size = reference().at("batch_size").integer();
  const std::string reduction = options.text("reduction", "rows", "");
  if (reduction == "labels") recipe.training.reduction = Reduction::labels;
  if (reduction == "tasks") recipe.training.reduction = Reduction::tasks;
  return setup;
}

TEST(Training, ReachesPyTorchsWeights) {
  const std::vector<double> pool = reference().at("initial").numbers();
  for (const Value& expected : reference().at("runs").items()) {
    SCOPED_TRACE(expected.at("name").text());
    Training run(problem_of(expected), setup_of(expected));
    const Value& weights = expected.at("weights");
    ASSERT_EQ(weights.size(), std::ssize(run.model.parameters()));
    for (Index n = 0; n < weights.size(); ++n) {
      const MatrixView values = run.parameter(weights.keys()[n]).values();
      for (Index i = 0; i < values.size(); ++i) values.data[i] = static_cast<float>(pool.at(n + i));
    }
    run.fit();
    EXPECT_EQ(run.trainer.optimizer().steps(), 30);
    for (const std::string& name : weights.keys()) {
      EXPECT_THAT(values_of(run.parameter(name).values()),
                  testing::Pointwise(testing::FloatNear(1e-5F), weights.at(name).numbers()))
          << name;
    }
  }
}

}  // namespace
}  // namespace lacuna::test
