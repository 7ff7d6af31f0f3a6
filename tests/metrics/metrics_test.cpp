#include <lacuna/core/json.h>
#include <lacuna/metrics/classification.h>
#include <lacuna/metrics/regression.h>

#include "support/errors.h"
#include "support/files.h"

#include <cmath>

namespace lacuna::test {
namespace {

using Floats = std::vector<float>;
using testing::DoubleNear;
using testing::Pointwise;

/// Predictions and labels, with the scores that tests/fixtures/make_metrics.py recorded.
struct ScoredCase {
  const Value& expected;
  Floats predictions = floats("predictions");
  Floats labels = floats("labels");

  Floats floats(std::string_view key) const {
    const std::vector<double> numbers = expected.at(key).numbers();
    return {numbers.begin(), numbers.end()};
  }
  void expect(std::string_view name, const Metric& metric, double tolerance = 1e-9) const {
    EXPECT_NEAR(metric.value.value_or(NAN), expected.at(name).number(), tolerance) << name;
  }
};

void for_each_case(std::string_view kind, const std::function<void(const ScoredCase&)>& check) {
  const std::string path = source_path("tests/fixtures/metrics.json");
  const Value cases = parse_json(contents_of(path), path).at(kind);
  ASSERT_GT(cases.size(), 0);
  for (const std::string& name : cases.keys()) {
    SCOPED_TRACE(name);
    check({cases.at(name)});
  }
}

auto undefined_because(const std::string& reason) {
  return testing::FieldsAre(std::nullopt, testing::HasSubstr(reason));
}

TEST(Metrics, BinaryScoresMatchScikitLearn) {
  for_each_case("binary", [](const ScoredCase& c) {
    c.expect("roc_auc", roc_auc(c.predictions, c.labels));
    c.expect("average_precision", average_precision(c.predictions, c.labels));
    c.expect("log_loss", log_loss(c.predictions, c.labels));
    c.expect("accuracy", accuracy(c.predictions, c.labels));
    c.expect("f1", f1(c.predictions, c.labels));
    c.expect("mcc", mcc(c.predictions, c.labels));
    c.expect("calibration_error", calibration_error(c.predictions, c.labels));
  });
}

TEST(Metrics, CurvesMatchScikitLearn) {
  for_each_case("binary", [](const ScoredCase& c) {
    std::vector<double> roc;
    for (const RocPoint& point : roc_curve(c.predictions, c.labels)) {
      roc.insert(roc.end(), {point.false_positive_rate, point.true_positive_rate});
    }
    EXPECT_THAT(roc, Pointwise(DoubleNear(1e-9), c.expected.at("roc_curve").numbers()));
    std::vector<double> bins;
    for (const CalibrationPoint& bin : calibration_curve(c.predictions, c.labels)) {
      bins.insert(bins.end(), {bin.probability, bin.frequency});
    }
    EXPECT_THAT(bins, Pointwise(DoubleNear(1e-9), c.expected.at("calibration_curve").numbers()));
  });
}

TEST(Metrics, AThinnedRocCurveKeepsItsEnds) {
  const auto curve = roc_curve(Floats{6, 5, 4, 3, 2, 1}, Floats{1, 1, 0, 1, 0, 0}, 3);
  EXPECT_THAT(curve,
              testing::ElementsAre(testing::FieldsAre(0, 0), testing::FieldsAre(1.0 / 3, 2.0 / 3),
                                   testing::FieldsAre(1, 1)));
}

TEST(Metrics, MulticlassScoresMatchScikitLearn) {
  for_each_case("multiclass", [](const ScoredCase& c) {
    const Index rows = std::ssize(c.labels);
    const ConstMatrixView shares{c.predictions.data(), rows, std::ssize(c.predictions) / rows};
    c.expect("roc_auc", roc_auc(shares, c.labels));
    c.expect("log_loss", log_loss(shares, c.labels), 1e-6);  // recorded in float32
    c.expect("accuracy", accuracy(shares, c.labels));
    c.expect("f1", f1(shares, c.labels));
    c.expect("mcc", mcc(shares, c.labels));
    c.expect("calibration_error", calibration_error(shares, c.labels));
  });
}

TEST(Metrics, RegressionScoresMatchScikitLearnAndSciPy) {
  for_each_case("regression", [](const ScoredCase& c) {
    c.expect("rmse", rmse(c.predictions, c.labels));
    c.expect("mae", mae(c.predictions, c.labels));
    c.expect("r2", r2(c.predictions, c.labels));
    c.expect("pearson", pearson(c.predictions, c.labels));
    c.expect("spearman", spearman(c.predictions, c.labels));
    c.expect("poisson_deviance", poisson_deviance(c.predictions, c.labels));
    c.expect("pinball_loss", pinball_loss(c.predictions, c.labels, 0.9));
  });
}

TEST(Metrics, AnIntervalIncludesItsEnds) {
  EXPECT_EQ(interval_coverage(Floats(5, 1), Floats(5, 3), Floats{0, 1, 2, 3, 4}).value, 0.6);
}

TEST(Metrics, WhatCannotBeComputedHasAReason) {
  const Floats varied{0.1F, 0.2F, 0.4F};
  const Floats zeros(3, 0);
  const Floats broken{0.1F, NAN, 0.4F};
  EXPECT_THAT(roc_auc(Floats(), Floats()), undefined_because("no labels"));
  EXPECT_THAT(rmse(Floats(), Floats()), undefined_because("no labels"));
  EXPECT_THAT(accuracy(Matrix(0, 3), Floats()), undefined_because("no labels"));
  EXPECT_THAT(roc_auc(varied, zeros), undefined_because("one class"));
  EXPECT_THAT(roc_auc(Matrix(3, 2), zeros), undefined_because("one class"));
  EXPECT_THAT(average_precision(varied, zeros), undefined_because("one class"));
  EXPECT_THAT(mcc(varied, zeros), undefined_because("one class"));
  EXPECT_THAT(f1(varied, zeros), undefined_because("no positive"));
  EXPECT_THAT(r2(varied, zeros), undefined_because("labels are all equal"));
  EXPECT_THAT(spearman(zeros, varied), undefined_because("predictions are all equal"));
  EXPECT_THAT(poisson_deviance(zeros, varied), undefined_because("not positive"));
  EXPECT_THAT(roc_auc(broken, Floats{0, 1, 0}), undefined_because("not finite"));
  EXPECT_THAT(spearman(varied, broken), undefined_because("not finite"));
  EXPECT_THAT(roc_curve(varied, zeros), testing::IsEmpty());
}

TEST(Metrics, RefusesMismatchedLengthsAndUnknownClasses) {
  EXPECT_THAT([] { mae(Floats(2), Floats(3)); }, throws_with<Error>("2 predictions", "3 labels"));
  EXPECT_THAT([] { f1(Matrix(1, 3), Floats{3}); }, throws_with<Error>("3 classes"));
  EXPECT_THAT([] { f1(Matrix(1, 3), Floats{NAN}); }, throws_with<Error>("3 classes"));
}

}  // namespace
}  // namespace lacuna::test
