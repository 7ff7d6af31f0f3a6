#include <lacuna/core/json.h>

#include "model/example.h"
#include "support/files.h"

#include <set>

namespace lacuna::test {
namespace {

Matrix matrix_from(const Value& numbers, Index rows) {
  Matrix result(rows, numbers.size() / rows);
  std::ranges::transform(numbers.items(), result.data(),
                         [](const Value& item) { return static_cast<float>(item.number()); });
  return result;
}

TEST(Losses, MatchPyTorchOnEveryInstructionSet) {
  const Value fixture =
      parse_json(contents_of(source_path("tests/fixtures/losses.json")), "losses");
  std::set<std::string> covered;
  for (const Value& example : fixture.at("cases").items()) {
    SCOPED_TRACE(to_json(example.at("loss")));
    covered.insert(example.at("loss").at("type").text());
    const auto loss = example_catalog().losses.create(Options(example.at("loss")));
    const Index count = example.at("targets").size();
    const Matrix outputs = matrix_from(example.at("outputs"), count);
    const Matrix targets = matrix_from(example.at("targets"), count);
    std::vector<Censor> censors;
    for (const Value& side : example.at("censors").items()) {
      censors.push_back(static_cast<Censor>(side.integer()));
    }
    Task task{.classes = fixture.at("classes").texts(),
              .outputs = outputs.cols(),
              .head_state = fixture.at("levels").numbers()};
    task.loss_state = loss->fit(task, {targets.values(), censors});
    for (const Isa isa : supported_isas()) {
      Matrix values(count, 1);
      Matrix gradients(count, outputs.cols());
      loss->evaluate(task, {isa, outputs, {targets.values(), censors}, values.data(), gradients});
      EXPECT_TRUE(cells_match(values, matrix_from(example.at("values"), count)));
      EXPECT_TRUE(cells_match(gradients, matrix_from(example.at("gradients"), count)));
    }
  }
  EXPECT_THAT(covered, testing::UnorderedElementsAreArray(example_catalog().losses.names()));
}

HeadSpec head_from(const std::string& yaml) { return Example("mlp", yaml).architecture.heads[0]; }

TEST(Losses, ThatDoNotFitTheHeadAreRefusedWithThoseThatDo) {
  EXPECT_THAT([] { head_from("{type: regression, loss: softmax_cross_entropy}"); },
              throws_with("heads.first.loss", "regression head", "mse, mae and huber"));
  EXPECT_THAT([] { head_from("{type: binary, loss: cross_entropy}"); },
              throws_with("binary_cross_entropy and focal"));
  EXPECT_THAT([] { head_from("{type: count, loss: poison}"); }, throws_with("'poisson'"));
}

TEST(Losses, HaveAliasesThatAreNotListed) {
  EXPECT_EQ(head_from("{type: binary, loss: {type: bce, pos_weight: 2}}").config,
            head_from("{type: binary, loss: {type: binary_cross_entropy, pos_weight: 2}}").config);
  EXPECT_THAT(example_catalog().losses.names(), testing::Not(testing::Contains("bce")));
}

TEST(Losses, RefuseClassWeightsThatDoNotFit) {
  const auto with = [](const std::string& weights) {
    return [=] {
      Example("mlp", "{type: multiclass, loss: {type: ce, class_weights: " + weights + "}}")
          .model();
    };
  };
  EXPECT_THAT(with("[1, 2]"), throws_with("class_weights", "2 weights", "a, b, c and d"));
  EXPECT_THAT(with("{e: 2}"), throws_with("class_weights", "no class 'e'"));
  EXPECT_THAT(with("[1, 0, 1, 1]"), throws_with("above 0"));
  EXPECT_THAT(with("yes"), throws_with("expected auto"));
}

TEST(Losses, ForClassesRefuseACensoredLabel) {
  Example example("mlp", "binary");
  example.dataset.labels[0].censors[0] = Censor::above;
  EXPECT_THAT([&] { example.model(); }, throws_with("censored"));
}

}  // namespace
}  // namespace lacuna::test
