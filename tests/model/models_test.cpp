// What must hold of every trunk, head and loss.
#include <lacuna/model/evaluation.h>

#include "model/example.h"

namespace lacuna::test {
namespace {

class EveryModel : public testing::TestWithParam<Variant> {
 protected:
  /// The gradients for `example.dataset`, with `kAbsent` in absent units.
  std::vector<Matrix> gradients(const Model& of, int threads = 1) const {
    Executor team(threads);
    Pass own(of.graph(), team);
    own.feed(example.dataset);
    own.forward();
    std::vector<Matrix> result;
    for (const Gradient& gradient : own.backward()) {
      result.push_back(gradient ? gradient.to_matrix(kAbsent) : Matrix());
    }
    return result;
  }

  void expect_gradients(const std::vector<Matrix>& actual, const std::vector<Matrix>& expected) {
    for (std::size_t p = 0; p < expected.size(); ++p) {
      EXPECT_TRUE(cells_match(actual[p], expected[p], 0)) << model.parameters()[p]->name();
    }
  }

  std::span<Gradient> backward() {
    pass.feed(example.dataset);
    pass.forward();
    return pass.backward();
  }

  void remove_labels(Index head) {
    example.dataset.labels[head] = {
        {.cols = Example::kTasks, .starts = std::vector<Index>(Example::kRows + 1)}};
  }

  static constexpr float kAbsent = 1e9F;
  Example example{GetParam().trunk, GetParam().head};
  Model model = example.model();
  Executor executor{1};
  Pass pass{model.graph(), executor};
};

TEST_P(EveryModel, HasTheGradientsOfFiniteDifferences) {
  pass.feed(example.dataset);
  EXPECT_TRUE(gradients_match_differences(model.graph(), pass, 24));
}

TEST_P(EveryModel, LeavesAllThatBelongsToAnAbsentHeadAbsent) {
  remove_labels(1);
  const std::span<Gradient> found = backward();
  for (std::size_t p = 0; p < found.size(); ++p) {
    const std::string& name = model.parameters()[p]->name();
    EXPECT_EQ(found[p].is_absent(), name.find(".second.") != std::string::npos) << name;
    if (found[p].is_absent()) {
      EXPECT_EQ(found[p].reason(), Reason::no_label) << name;
    }
  }
  EXPECT_FALSE(pass.was_computed(model.heads()[1].outputs));
  remove_labels(0);
  EXPECT_TRUE(std::ranges::all_of(backward(), &Gradient::is_absent));
}

TEST_P(EveryModel, HasATasksWeightsPresentOnlyIfItHasALabel) {
  const std::span<Gradient> found = backward();
  const std::vector<Task>& tasks = model.heads()[0].tasks;
  for (std::size_t p = 0; p < found.size(); ++p) {
    const std::string& name = model.parameters()[p]->name();
    if (!name.starts_with("heads.first.")) continue;
    const Index labelled_rows = name.find("tower") != std::string::npos ? 2 : tasks[2].first_output;
    for (Index row = 0; row < found[p].layout().rows; ++row) {
      EXPECT_EQ(found[p].has(row, 0), row < labelled_rows) << name << " row " << row;
    }
  }
}

TEST_P(EveryModel, TreatsALabelOfWeightZeroAsMissing) {
  Labels& labels = example.dataset.labels[0];
  const Labels all = labels;
  labels = {{.cols = Example::kTasks}};
  Labels zeroed = all;
  for (const Index row : example.rows) {
    for (Index entry = all.cells.starts[row]; entry < all.cells.starts[row + 1]; ++entry) {
      if (all.cells.columns[entry] == 1 || row % 3 == 0) {
        zeroed.weights[entry] = 0;
        continue;
      }
      labels.cells.push(0, all.cells.values[entry]);
      labels.weights.push_back(all.weights[entry]);
      labels.censors.push_back(all.censors[entry]);
    }
    labels.cells.end_row();
  }
  const Model without = example.model();
  const std::vector<Matrix> expected = gradients(without);
  const Evaluation unlabelled = evaluate(without, example.dataset, example.rows, executor);
  labels = zeroed;
  const Evaluation weightless = evaluate(without, example.dataset, example.rows, executor);
  EXPECT_NEAR(weightless.error.value(), unlabelled.error.value(), 1e-6);
  EXPECT_NEAR(weightless.loss.value(), unlabelled.loss.value(), 1e-4);
  EXPECT_EQ(example.model().to_bytes(), without.to_bytes());
  expect_gradients(gradients(without), expected);
}

TEST_P(EveryModel, GivesTheSameBitsOnAnyNumberOfThreads) {
  expect_gradients(gradients(model, 3), gradients(model, 1));
}

TEST_P(EveryModel, PredictsTheSameAfterSavingAndLoading) {
  const Model loaded = Model::from_bytes(model.to_bytes(), example_catalog());
  EXPECT_TRUE(cells_match(predictions_of(loaded, example.dataset),
                          predictions_of(model, example.dataset), 0));
  EXPECT_EQ(loaded.to_bytes(), model.to_bytes());
}

TEST_P(EveryModel, PredictsFromTheOutputsThatTrainingSees) {
  Predictor predictor(model, executor);
  const ConstMatrixView predictions = predictor.predict(example.dataset);
  const Evaluation evaluation = evaluate(model, example.dataset, example.rows, executor);
  for (Index h = 0; h < 2; ++h) {
    const ModelHead& head = model.heads()[h];
    const SparseMatrix& cells = example.dataset.labels[h].cells;
    std::vector<Index> cursors = evaluation.outcomes[h].starts;
    for (const Index row : example.rows) {
      for (Index entry = cells.starts[row]; entry < cells.starts[row + 1]; ++entry) {
        const Task& task = head.tasks[cells.columns[entry]];
        const float* outputs = evaluation.outcomes[h].outputs.row(cursors[cells.columns[entry]]++);
        Matrix expected(1, 1 + std::ssize(head.spec.head->extra_columns(task)));
        head.spec.head->predict(task, {outputs, 1, task.outputs}, expected);
        const Index column =
            std::ranges::find(predictor.columns(), task.name, &PredictionColumn::name) -
            predictor.columns().begin();
        ASSERT_TRUE(cells_match(Tile{row, 1, column, expected.cols()}.of(predictions), expected));
      }
    }
  }
}

TEST_P(EveryModel, StaysFiniteAtExtremeOutputs) {
  for (const float even : {-100.0F, 100.0F}) {
    for (const float odd : {-100.0F, 100.0F}) {
      const MatrixView bias = model.heads()[0].parameters.back()->values();
      for (Index i = 0; i < bias.size(); ++i) bias.data[i] = i % 2 == 0 ? even : odd;
      std::vector<Matrix> results = gradients(model);
      results.push_back(predictions_of(model, example.dataset));
      for (const Matrix& result : results) {
        ASSERT_TRUE(std::ranges::all_of(result.values(), [](float x) { return std::isfinite(x); }));
      }
      const Evaluation evaluation = evaluate(model, example.dataset, example.rows, executor);
      EXPECT_TRUE(std::isfinite(evaluation.loss.value()));
      EXPECT_THAT(evaluation.error.value(), testing::AllOf(testing::Ge(0), testing::Le(2)));
    }
  }
}

TEST_P(EveryModel, StartsFromTheConstantPredictionThatItsErrorIsRelativeTo) {
  for (const ModelHead& head : model.heads()) {
    fill(head.parameters[head.parameters.size() - 2]->values(), 0);
  }
  const Evaluation evaluation = evaluate(model, example.dataset, example.rows, executor);
  EXPECT_NEAR(evaluation.error.value(), 1, 1e-4);
  EXPECT_FALSE(evaluation.relative_errors[0][2]);
  for (const auto& [name, metric] : evaluation.scores.heads[0].tasks[2].metrics) {
    EXPECT_FALSE(metric.value) << name;
    EXPECT_THAT(metric.reason, testing::HasSubstr("label")) << name;
  }
}

TEST_P(EveryModel, LearnsItsTrainingLabels) {
  const auto error = [&] {
    return evaluate(model, example.dataset, example.rows, executor).error.value();
  };
  const double before = error();
  for (int step = 0; step < 60; ++step) {
    const std::span<Gradient> found = backward();
    std::vector<Matrix> slopes;
    for (const Gradient& gradient : found) slopes.push_back(gradient.to_matrix());
    for (std::size_t p = 0; p < slopes.size(); ++p) {
      float* weights = model.parameters()[p]->values().data;
      for (const float slope : slopes[p].values()) *weights++ -= 0.05F * slope;
    }
  }
  EXPECT_LT(error(), before);
}

INSTANTIATE_TEST_SUITE_P(Catalog, EveryModel, testing::ValuesIn(every_variant()));

}  // namespace
}  // namespace lacuna::test
