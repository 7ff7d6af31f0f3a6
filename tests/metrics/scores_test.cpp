#include <lacuna/core/json.h>
#include <lacuna/core/yaml.h>
#include <lacuna/metrics/scores.h>

#include <gmock/gmock.h>

namespace lacuna::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

TaskScores binary_task(std::string name, Index labels, Index positives, Metric area) {
  TaskScores task{.task = std::move(name),
                  .labels = labels,
                  .positives = positives,
                  .support = std::min(positives, labels - positives)};
  task.add("roc_auc", std::move(area));
  return task;
}

Scores few_tasks() {
  TaskScores uptake{.task = "uptake", .labels = 1200, .censored = 1198, .scale = "log10"};
  uptake.add("rmse", Metric::of(0.25));
  return {.heads = {{"assays",
                     {binary_task("a", 50, 10, Metric::of(0.5)),
                      binary_task("bé", 40, 37, Metric::of(1)),
                      binary_task("rare", 30, 29, Metric::of(0)),
                      binary_task("flat", 9, 0, Metric::undefined("only one class"))}},
                    {"kinetics", {uptake}}},
          .min_labels = 3};
}

TEST(Scores, MeansCoverTheTasksWithAValueAndEnoughLabels) {
  const Scores scores = few_tasks();
  EXPECT_THAT(scores.heads[0].mean("roc_auc", 1), testing::FieldsAre(0.5, 3));
  EXPECT_THAT(scores.heads[0].mean("roc_auc", 3), testing::FieldsAre(0.75, 2));
  EXPECT_THAT(scores.heads[0].mean("rmse", 1), testing::FieldsAre(std::nullopt, 0));
  EXPECT_THAT(scores.heads[1].mean("rmse", 2), testing::FieldsAre(0.25, 1));
  EXPECT_THAT(scores.heads[1].mean("rmse", 3), testing::FieldsAre(std::nullopt, 0));
}

TEST(Scores, NullsComeWithReasons) {
  const Value value = few_tasks().to_value();
  EXPECT_EQ(value.at("tasks").at("flat"),
            parse_yaml("{head: assays, labels: 9, positives: 0, support: 0, roc_auc: null, "
                       "reasons: {roc_auc: only one class}}"));
  EXPECT_EQ(value.at("heads").at("assays"),
            parse_yaml("{tasks: 4, labels: 129, roc_auc: 0.75, covered: {roc_auc: 2}}"));
  EXPECT_TRUE(value.at("heads").at("kinetics").at("rmse").is_null());
  EXPECT_THAT(value.at("heads").at("kinetics").at("reasons").at("rmse").text(),
              HasSubstr("enough labels"));
}

TEST(Scores, FewTasksGetARowEach) {
  EXPECT_EQ(format_scores(parse_json(to_json(few_tasks().to_value()), "metrics.json")),
            R"(assays: 4 tasks, 129 labels
  task               labels  roc_auc
  a                      50    0.500
  bé                     40    1.000
  rare                   30    0.000
  flat                    9        -
  mean                         0.750
  tasks in the mean                2
  1 task: in no mean, fewer than 3 labels of a class
  1 task: scores missing, only one class

kinetics: 1 task, 1,200 labels
  task            labels   rmse
  uptake (log10)   1,200  0.250
  1 task: censored labels not scored
  1 task: in no mean, fewer than 3 labels
  1 task: scored on the log10 scale
)");
}

TEST(Scores, ManyTasksGetQuartilesAndExtremes) {
  HeadScores head{"potency"};
  for (int t = 0; t <= 700; ++t) {
    head.tasks.push_back({.task = "t" + std::to_string(t), .labels = 5});
    head.tasks.back().add("rmse", Metric::of(t / 100.0));
  }
  const std::string table = format_scores(Scores{{head}}.to_value());
  EXPECT_LT(std::count(table.begin(), table.end(), '\n'), 20);
  EXPECT_THAT(table, ContainsRegex("upper quartile +5.250\n +median +3.500\n +lower q.* 1.750"));
  EXPECT_THAT(table, ContainsRegex("best by rmse\n +t0 .*worst by rmse.*t700 +5 +7.000\n$"));
}

TEST(Scores, NamesCannotBreakTheTable) {
  const HeadScores head{"h",
                        {binary_task("x\n\x1b[2J", 4, 2, Metric::of(1)),
                         binary_task(std::string(500, 'n') + "_end", 4, 2, Metric::of(1))}};
  const std::string table = format_scores(Scores{{head}}.to_value());
  EXPECT_EQ(std::count(table.begin(), table.end(), '\n'), 5);
  EXPECT_EQ(table.find('\x1b'), std::string::npos);
  EXPECT_THAT(table, HasSubstr("n..nnnnnnnnnnn_end "));
}

}  // namespace
}  // namespace lacuna::test
