// What is particular to one head or trunk.
#include <lacuna/model/evaluation.h>

#include "model/example.h"

#include <numbers>
#include <set>

namespace lacuna::test {
namespace {

using testing::ElementsAre;

// One head, fitted to one task.
struct FittedHead {
  std::shared_ptr<const Head> head;
  Task task;

  FittedHead(const std::string& yaml, const std::vector<float>& labels,
             std::vector<std::string> classes = {})
      : head(example_catalog().heads.create(Options(parse_yaml(yaml)))),
        task{.classes = std::move(classes)} {
    task.outputs = head->outputs(task);
    task.head_state = head->fit(task, {labels, std::vector(labels.size(), Censor::exact)});
  }

  Matrix predict(const Matrix& outputs) const {
    Matrix result(outputs.rows(), 1 + std::ssize(head->extra_columns(task)));
    head->predict(task, outputs, result);
    return result;
  }

  Assessment assess(const Matrix& outputs, const std::vector<float>& labels,
                    std::vector<Censor> censors = {}) const {
    censors.resize(labels.size(), Censor::exact);
    return head->assess(task, outputs, {labels, censors});
  }
};

double score(const Assessment& assessment, std::string_view name) {
  const Metric* metric = assessment.scores.find(name);
  return metric != nullptr ? metric->value.value_or(kNotANumber) : kNotANumber;
}

TEST(OrdinalHead, MultipliesTheChancesOfEachStep) {
  const FittedHead ordinal("{type: ordinal}", {}, {"low", "mid", "high"});
  const Matrix outputs{{std::log(3.0F), std::log(2.0F)}, {-100, 100}, {100, -100}};
  EXPECT_TRUE(cells_match(ordinal.predict(outputs),
                          Matrix{{2, 0.25, 0.25, 0.5}, {0, 1, 0, 0}, {1, 0, 1, 0}}));
  EXPECT_NEAR(score(ordinal.assess(outputs, {0, 0, 1}), "mae"), 2.0 / 3, 1e-6);
  EXPECT_TRUE(
      cells_match(FittedHead("{type: ordinal}", {0}, {"only"}).predict({{3}}), Matrix{{0, 1}}));
}

TEST(GaussianHead, PredictsInTheLabelsOwnUnit) {
  const auto raw = static_cast<float>(std::log(std::expm1(0.499)));  // a deviation of one half
  const FittedHead plain("{type: gaussian}", {10, 30});
  EXPECT_TRUE(cells_match(plain.predict({{1, raw}}), Matrix{{30, 5}}));
  const Assessment result = plain.assess({{1, raw}, {1, raw}}, {22, 39});
  EXPECT_EQ(score(result, "coverage_90"), 0.5);
  EXPECT_NEAR(score(result, "nll"),
              (64 + 81) / 100.0 + std::log(5 * std::sqrt(2 * std::numbers::pi)), 1e-5);

  // The label plus 1 is log-normal, with a median of 100 and a shape of ln(10) / 2.
  const FittedHead logged("{type: gaussian, transform: log10, offset: 1}", {0, 99});
  const double variance = std::pow(std::numbers::ln10 / 2, 2);
  const auto deviation =
      static_cast<float>(100 * std::sqrt(std::exp(variance) * std::expm1(variance)));
  EXPECT_TRUE(cells_match(logged.predict({{1, raw}}), Matrix{{99, deviation}}));
}

TEST(QuantileHead, GivesTheMedianThenQuantilesThatDoNotCross) {
  const FittedHead usual("{type: quantile, standardize: false}", {});
  EXPECT_THAT(usual.head->extra_columns(usual.task), ElementsAre("0.1", "0.5", "0.9"));
  EXPECT_TRUE(cells_match(usual.predict({{3, 1, 2}}), Matrix{{2, 1, 2, 3}}));
  const Assessment result = usual.assess({{3, 1, 2}, {1, 2, 3}}, {2, 4});
  EXPECT_EQ(score(result, "coverage_80"), 0.5);
  EXPECT_NEAR(score(result, "pinball"), (0.1 + 0 + 0.1 + 0.3 + 1 + 0.9) / 6, 1e-6);

  const FittedHead no_median("{type: quantile, standardize: false, quantiles: [0.05, 0.25, 0.9]}",
                             {});
  EXPECT_TRUE(cells_match(no_median.predict({{4, 3, 1, 2}}), Matrix{{3, 1, 2, 4}}));
  for (const std::string bad : {"[]", "[0.9, 0.1]", "[0.5, 0.5]", "[10, 90]"}) {
    EXPECT_THAT([&] { FittedHead("{type: quantile, quantiles: " + bad + "}", {}); },
                throws_with("quantiles"));
  }
}

TEST(Heads, DoNotScoreACensoredLabelAsExact) {
  for (const std::string type : {"regression", "count", "gaussian", "quantile"}) {
    SCOPED_TRACE(type);
    const FittedHead fitted("{type: " + type + "}", {1, 2, 6});
    const Matrix outputs = random_values(4, fitted.task.outputs, 1);
    const auto with_bound = [&](float bound) {
      return fitted.assess(outputs, {bound, 1, 2, 5}, {Censor::above});
    };
    const Assessment exact = fitted.assess(Matrix(outputs.view().row_range(1, 3)), {1, 2, 5});
    for (const auto& [name, metric] : exact.scores.metrics) {
      if (name == "nll") continue;  // which scores the tail beyond the bound
      EXPECT_EQ(score(with_bound(50), name), metric.value.value()) << name;
    }
    EXPECT_NE(with_bound(50).relative_error, exact.relative_error);
  }
}

TEST(Heads, ChooseTheEpochByAnErrorThatHasNoUnit) {
  for (const std::string type : {"regression", "gaussian", "quantile"}) {
    Example example("mlp", type);
    Executor executor(1);
    const auto error = [&] {
      return evaluate(example.model(), example.dataset, example.rows, executor).error.value();
    };
    const double before = error();
    for (float& label : example.dataset.labels[0].cells.values) label *= 1e6F;
    EXPECT_NEAR(error(), before, 1e-4) << type;
  }
}

// The columns of a sparse group that are non-zero in a row with a label of one of these heads.
std::set<Index> used_columns(const Dataset& dataset, Index group, const std::vector<Index>& heads) {
  const SparseMatrix& x = dataset.features[group].sparse();
  std::set<Index> columns;
  for (Index row = 0; row < x.rows(); ++row) {
    for (const Index head : heads) {
      if (dataset.labels[head].cells.row_size(row) == 0) continue;
      columns.insert(x.columns.begin() + x.starts[row], x.columns.begin() + x.starts[row + 1]);
    }
  }
  return columns;
}

TEST(Trunks, HaveASparseRowPresentOnlyThroughLabelsThatDependOnIt) {
  struct Case {
    std::string trunk;
    std::string layer;
    std::vector<Index> heads;
  };
  for (const Case& each : std::vector<Case>{{"mlp, layer_norm: true", "trunk.0", {0, 1}},
                                            {"mmoe", "trunk.expert.1.0", {0, 1}},
                                            {"mmoe", "trunk.gate.first", {0}},
                                            {"ple", "trunk.0.shared_gate", {0, 1}},
                                            {"ple", "trunk.0.gate.second", {1}},
                                            {"ple", "trunk.0.private.first.0.0", {0}}}) {
    SCOPED_TRACE(each.layer);
    const Example example("{input_dropout: 0.5, type: " + each.trunk + "}", "binary");
    Model model = example.model();
    Executor executor(1);
    Pass pass(model.graph(), executor);
    pass.feed(example.dataset);
    pass.forward();
    pass.backward();
    const auto present_rows = [&](const std::string& name, Index first, Index count) {
      const Gradient gradient = pass.gradient(model.graph().find_parameter(name + ".weight"));
      std::set<Index> rows;
      for (Index row = 0; row < count; ++row) {
        if (gradient.has(first + row, 0)) rows.insert(row);
      }
      return rows;
    };
    EXPECT_EQ(present_rows(each.layer, 3, 40),
              used_columns(example.dataset, Example::kSparse, each.heads));
    EXPECT_EQ(present_rows("embeddings.site", 0, 33),
              used_columns(example.dataset, Example::kEmbedded, {0, 1}));
  }
}

TEST(Trunks, WithNoLayerGiveTheHeadsTheFeaturesAndTheirEmbeddings) {
  const Example example("{hidden: []}", "regression");
  Model model = example.model();
  Executor executor(1);
  Pass pass(model.graph(), executor);
  pass.feed(example.dataset);
  const ConstMatrixView x = pass.evaluate(model.heads()[0].input);
  ASSERT_EQ(x.cols, 3 + 40 + 2 * 2 + 4);
  EXPECT_TRUE(cells_match(x.col_range(0, 3), example.dataset.features[Example::kDense].dense(), 0));
  EXPECT_EQ(nonzeros_of(x.col_range(3, 40)), example.dataset.features[Example::kSparse].sparse());
  const ConstMatrixView table = model.trunk_parameters()[0]->values();
  EXPECT_TRUE(cells_match(Tile{0, 3, 43, 2}.of(x), table.row_range(0, 3), 0));
  EXPECT_TRUE(cells_match(Tile{5, 1, 45, 2}.of(x), Matrix(1, 2), 0));
  EXPECT_TRUE(
      cells_match(x.col_range(47, 4), example.dataset.features[Example::kSequence].dense(), 0));
}

TEST(Trunks, NameAnMlpsLayersInOrder) {
  const Model model = Example("{hidden: [4, 2]}", "binary").model();
  std::vector<std::string> names;
  for (const Parameter* parameter : model.trunk_parameters()) names.push_back(parameter->name());
  EXPECT_THAT(names, ElementsAre("embeddings.site.weight", "trunk.0.weight", "trunk.0.bias",
                                 "trunk.1.weight", "trunk.1.bias"));
}

TEST(Trunks, RefuseOptionsThatWouldDoNothing) {
  EXPECT_THAT([] { Example("{hidden: [8, 4], residual: true}", "binary"); },
              throws_with("equal widths"));
  for (const std::string option : {"layer_norm: true", "dropout: 0.1", "activation: tanh"}) {
    EXPECT_THAT([&] { Example("{hidden: [], " + option + "}", "binary"); },
                throws_with("no layer"));
  }
  EXPECT_THAT([] { Example("{type: mmoe, hidden: []}", "binary"); }, throws_with("needs a layer"));
}

}  // namespace
}  // namespace lacuna::test
