// Ensembles, transfer and sampling.
#include <lacuna/io/safetensors.h>
#include <lacuna/train/sampling.h>

#include "cli/clinic.h"

#include <cmath>
#include <map>
#include <numeric>

namespace lacuna::test {
namespace {

class Reuse : public Clinic {
 protected:
  using Columns = std::map<std::string, Words>;

  void SetUp() override {
    Clinic::SetUp();
    const Words rows = split(read("data/clinic.csv"), '\n');
    std::string few;
    for (int r = 0; r <= 100; ++r) few += rows[r] + "\n";
    dir.write("few.csv", few);
  }

  static Words set(const Words& assignments) {
    Words arguments;
    for (const std::string& assignment : assignments)
      arguments.insert(arguments.end(), {"--set", assignment});
    return arguments;
  }

  static Columns columns_of(const std::string& csv) {
    const Words rows = split(csv, '\n');
    const Words names = split(rows.at(0), ',');
    Columns columns;
    for (std::size_t r = 1; r < rows.size(); ++r) {
      const Words cells = split(rows[r] + ",", ',');
      for (std::size_t c = 0; c < names.size(); ++c) columns[names[c]].push_back(cells.at(c));
    }
    return columns;
  }

  Columns predict(const std::string& run, Words more = {}) const {
    more.insert(more.begin(), {"predict", run, "few.csv"});
    const Outcome outcome = lacuna(more);
    EXPECT_THAT(outcome, exits_with(0));
    return columns_of(outcome.out);
  }

  template <class T>
  std::vector<T> tensor(const std::string& run, const std::string& file, const std::string& name,
                        const std::vector<Index>& shape) const {
    const std::string kind = "lacuna." + file;
    const auto opened = SafetensorsFile::open(dir / (run + "/" + file + ".safetensors"), {kind, 1});
    const std::span<const T> values = opened.tensor<T>(name, shape);
    return {values.begin(), values.end()};
  }
  std::vector<float> weights(const std::string& run, const std::string& name) const {
    return tensor<float>(run, "model", name, {-1, -1});
  }
};

TEST_F(Reuse, AnEnsembleAveragesEveryKindOfHeadAcrossScalersAndVocabularies) {
  const std::string heads =
      "heads={yes: {type: binary, columns: [diabetes]}, profile: {type: multiclass, columns: "
      "[profile]}, severity: {type: ordinal, columns: [severity], classes: [none, mild, moderate, "
      "severe]}, visits: {type: count, columns: [visits]}, crp: {type: regression, columns: [crp], "
      "transform: log}, normal: {type: gaussian, columns: [glucose]}, bands: {type: quantile, "
      "columns: [systolic], quantiles: [0.1, 0.9]}}";
  ASSERT_THAT(train("a", set({heads})), exits_with(0));
  ASSERT_THAT(train("b", set({heads, "data.split={type: folds, column: site, test: [north]}",
                              "heads.crp.standardize=false", "trunk.hidden=8"})),
              exits_with(0));
  const Columns a = predict("a");
  const Columns b = predict("b");
  const Columns both = predict("a", {"--with", "b", "--spread"});
  const Columns labels = columns_of(read("few.csv"));
  double squares = 0;
  double count = 0;
  for (std::size_t r = 0; r < 100; ++r) {
    const auto at = [&](const Columns& columns, const std::string& name) {
      return std::stod(columns.at(name)[r]);
    };
    const auto expect = [&](const std::string& name, double expected) {
      EXPECT_NEAR(at(both, name), expected, 1e-4 * (1 + std::abs(expected))) << name;
    };
    const auto gap = [&](const std::string& name) { return std::abs(at(a, name) - at(b, name)); };
    for (const char* name : {"diabetes", "profile:mixed", "severity:none", "severity:moderate",
                             "severity:severe", "visits", "glucose", "systolic", "systolic:0.9"})
      expect(name, (at(a, name) + at(b, name)) / 2);
    expect("crp", std::sqrt(at(a, "crp") * at(b, "crp")));
    expect("glucose:std",
           std::sqrt((std::pow(at(a, "glucose:std"), 2) + std::pow(at(b, "glucose:std"), 2)) / 2 +
                     std::pow(gap("glucose") / 2, 2)));
    expect("visits:spread", gap("visits") / std::sqrt(2));
    const std::string chosen = "profile:" + both.at("profile")[r];
    expect("profile:spread", gap(chosen) / std::sqrt(2));
    for (const char* other : {"profile:mixed", "profile:metabolic", "profile:vascular"})
      EXPECT_GE(at(both, chosen), at(both, other));
    if (labels.at("glucose")[r].empty()) continue;
    squares += std::pow(at(both, "glucose") - at(labels, "glucose"), 2);
    ++count;
  }
  const Value scores =
      parse_json(lacuna({"evaluate", "a", "few.csv", "--json", "--with", "b"}).out, "out");
  EXPECT_NEAR(scores.at("test").at("tasks").at("glucose").at("rmse").number(),
              std::sqrt(squares / count), 1e-4);
  const Value twice = parse_json(lacuna({"evaluate", "a", "--json", "--with", "a"}).out, "out");
  EXPECT_NEAR(twice.at("test").at("loss").number(),
              read_json("a/metrics.json").at("test").at("loss").number(), 1e-5);
  EXPECT_THAT(lacuna({"evaluate", "a", "--with", "b"}),
              exits_with(2, "no rows were held out from every model"));
}

TEST_F(Reuse, AnEnsembleOfFoldsIsScoredOnTheTestRowsAlone) {
  ASSERT_THAT(lacuna({"sweep", "clinic.yaml", "--out", "s", "--set", "sweep.folds=2"}),
              exits_with(0));
  const Outcome outcome = lacuna({"evaluate", "s", "--json"});
  ASSERT_THAT(outcome, exits_with(0, "Averaged 2 models", "differ in their valid rows"));
  EXPECT_THAT(parse_json(outcome.out, "out").keys(), testing::ElementsAre("test"));
  const std::string trial = "s/trials/" + read_json("s/sweep.json").at("ranked").texts().at(0);
  EXPECT_EQ(predict("s"), predict(trial + "/seed-0-fold-0", {"--with", trial + "/seed-0-fold-1"}));
  EXPECT_EQ(predict("s"), predict(trial + "/"));
}

TEST_F(Reuse, AMemberWithoutLabelsForATaskHasNoSayInIt) {
  ASSERT_THAT(
      train("a", set({"heads.measurements.columns=[{column: glucose, weight: 0}, systolic]"})),
      exits_with(0));
  ASSERT_THAT(train("b"), exits_with(0));
  const Columns both = predict("a", {"--with", "b"});
  EXPECT_EQ(both.at("glucose"), predict("b").at("glucose"));
  EXPECT_NE(both.at("systolic"), predict("b").at("systolic"));
  ASSERT_THAT(train("c", set({"heads.measurements.transform=log"})), exits_with(0));
  EXPECT_THAT(lacuna({"predict", "b", "few.csv", "--with", "c"}), exits_with(2, "'measurements'"));
  EXPECT_THAT(lacuna({"predict", "b", "few.csv", "--spread"}), exits_with(2, "two or more"));
}

TEST_F(Reuse, PredictGivesChosenTasksOrTheEmbeddingsThatTheHeadsRead) {
  ASSERT_THAT(train("run"), exits_with(0));
  const Columns all = predict("run");
  EXPECT_EQ(predict("run", {"--tasks", "*e", "diabetes"}).size(), 8);
  EXPECT_EQ(predict("run", {"--tasks", "systolic"}),
            (Columns{{"patient", all.at("patient")}, {"systolic", all.at("systolic")}}));
  EXPECT_THAT(lacuna({"predict", "run", "few.csv", "--tasks", "glucos"}),
              exits_with(2, "did you mean 'glucose'"));
  const Columns embeddings = predict("run", {"--embeddings"});
  ASSERT_EQ(embeddings.size(), 1 + 32);
  const std::vector<float> head = weights("run", "heads.diagnoses.weight");
  double logit = tensor<float>("run", "model", "heads.diagnoses.bias", {3}).front();
  for (int i = 0; i < 32; ++i)
    logit += head[i] * std::stod(embeddings.at("embedding." + std::to_string(i)).back());
  EXPECT_NEAR(1 / (1 + std::exp(-logit)), std::stod(all.at("diabetes").back()), 1e-5);
}

TEST_F(Reuse, TransferKeepsTasksByNameWithTheirTowersAndScalers) {
  ASSERT_THAT(train("old", set({"heads.measurements.hidden=4"})), exits_with(0));
  dir.write("next.yaml", R"(
transfer: old
data: {table: few.csv}
heads:
  values: {type: regression, columns: [visits, systolic, glucose], hidden: 4}
  classes: {type: multiclass, columns: [severity, profile]}
  flags: {type: binary, columns: [diabetes], hidden: 2}
training: {epochs: 0})");
  ASSERT_THAT(lacuna({"train", "next.yaml", "--out", "next"}),
              exits_with(0, "3 tasks kept, 3 new", "start anew: 'diabetes'"));
  const Columns before = predict("old");
  const Columns after = predict("next");
  for (const char* name : {"glucose", "systolic", "profile:mixed"}) {
    for (std::size_t r = 0; r < 100; ++r)
      EXPECT_NEAR(std::stod(after.at(name)[r]), std::stod(before.at(name)[r]), 1e-4) << name;
  }
  ASSERT_THAT(lacuna({"train", "next/config.yaml", "--out", "again"}), exits_with(0));
  EXPECT_TRUE(same_model("next", "again"));

  EXPECT_THAT(lacuna({"check", "next.yaml", "--set", "trunk.dropout=0.4"}), exits_with(0));
  EXPECT_THAT(lacuna({"check", "next.yaml", "--set", "trunk.hidden=9"}),
              exits_with(2, "the saved trunk has [32]"));
  EXPECT_THAT(lacuna({"train", "next.yaml", "--out", "old", "--force"}),
              exits_with(2, "starts from"));
  std::filesystem::remove_all(dir / "old");
  EXPECT_THAT(lacuna({"evaluate", "next"}), exits_with(0));
  EXPECT_THAT(lacuna({"check", "next.yaml"}), exits_with(2, "transfer.from", "no such run"));
}

TEST_F(Reuse, AFrozenTrunkRestsUntilItThawsAndResumesExactly) {
  ASSERT_THAT(train("old"), exits_with(0));
  const auto go_on = [&](const std::string& out, const std::string& freeze, int epochs) {
    Words more = set({"transfer={from: old, freeze: " + freeze + "}", "training.keep=last",
                      "optimizer.weight_decay=0.1", "optimizer.absent=zero",
                      "training.epochs=" + std::to_string(epochs)});
    more.emplace_back("--resume");
    EXPECT_THAT(train(out, more), exits_with(0));
    return tensor<Index>(out, "checkpoint", "steps/trunk.0.weight", {-1}).front();
  };
  EXPECT_EQ(go_on("frozen", "true", 3), 0);
  EXPECT_EQ(weights("frozen", "trunk.0.weight"), weights("old", "trunk.0.weight"));
  EXPECT_NE(weights("frozen", "heads.diagnoses.weight"), weights("old", "heads.diagnoses.weight"));
  const Index steps_per_epoch = read_json("old/metrics.json").at("run").at("steps").integer() / 4;
  for (int epochs = 1; epochs <= 4; ++epochs)
    EXPECT_EQ(go_on("stepwise", "2", epochs), std::max(epochs - 2, 0) * steps_per_epoch);
  go_on("whole", "2", 4);
  EXPECT_TRUE(same_model("whole", "stepwise"));
}

TEST_F(Reuse, SwappedBinaryClassesAreAnotherTask) {
  ASSERT_THAT(train("a", set({"heads.diagnoses.classes=['no', 'yes']"})), exits_with(0));
  ASSERT_THAT(train("b", set({"heads.diagnoses.classes=['yes', 'no']", "transfer=a"})),
              exits_with(0, "start anew"));
  EXPECT_THAT(lacuna({"predict", "a", "few.csv", "--with", "b"}), exits_with(2, "classes"));
}

TEST_F(Reuse, TasksThatAreKeptAsTheyWereRaiseNoFinding) {
  ASSERT_THAT(train("a"), exits_with(0));
  ASSERT_THAT(train("b", set({"transfer={from: a, freeze: true}", "heads.diagnoses.lr_scale=0",
                              "heads.profile.weight=0"})),
              exits_with(0));
  EXPECT_THAT(read("b/diagnostics.json"),
              testing::Not(testing::ContainsRegex("no_labels|not_moving")));
}

TEST_F(Reuse, ResumingNeedsTheSameModelToStartFrom) {
  const Words again{"--resume", "--set", "transfer=a"};
  ASSERT_THAT(train("a"), exits_with(0));
  ASSERT_THAT(train("b", again), exits_with(0));
  ASSERT_THAT(
      train("a", {"--resume", "--set", "training.epochs=8", "--set", "training.patience=0"}),
      exits_with(0));
  EXPECT_THAT(train("b", again), exits_with(2, "transfer.fingerprint"));
  std::filesystem::remove(dir / "b/checkpoint.safetensors");
  EXPECT_THAT(train("b", again), exits_with(2, "which it started from"));
}

TEST_F(Reuse, PatienceCountsFromTheThaw) {
  ASSERT_THAT(train("old"), exits_with(0));
  ASSERT_THAT(
      train("next", set({"transfer={from: old, freeze: 4}", "optimizer={type: sgd, lr: 1e-30}",
                         "training={epochs: 9, patience: 2}"})),
      exits_with(0));
  EXPECT_EQ(read_json("next/metrics.json").at("run").at("epochs").integer(), 6);
}

TEST_F(Reuse, TheGateOfANewHeadTrainsBesideAFrozenTrunk) {
  ASSERT_THAT(train("old", set({"trunk=mmoe", "training.epochs=1"})), exits_with(0));
  ASSERT_THAT(
      train("next", set({"trunk=null", "transfer={from: old, freeze: true}", "training.epochs=1",
                         "heads.visits={type: count, columns: [visits]}"})),
      exits_with(0));
  EXPECT_EQ(tensor<Index>("next", "checkpoint", "steps/trunk.gate.profile.weight", {-1}).front(),
            0);
  EXPECT_GT(tensor<Index>("next", "checkpoint", "steps/trunk.gate.visits.weight", {-1}).front(), 0);
}

TEST_F(Reuse, SamplingShowsRareTasksMoreOftenAndResumesExactly) {
  const auto steps_of_rare_task = [&](const std::string& out, const std::string& sampling,
                                      int epochs) {
    Words more = set({"training.sampling=" + sampling, "training.batch_size=4",
                      "training.epochs=" + std::to_string(epochs)});
    more.emplace_back("--resume");
    EXPECT_THAT(train(out, more), exits_with(0));
    return tensor<Index>(out, "checkpoint", "steps/heads.diagnoses.weight", {3}).back();
  };
  EXPECT_GT(steps_of_rare_task("whole", "rare_tasks", 2),
            3 * steps_of_rare_task("plain", "uniform", 2) / 2);
  steps_of_rare_task("stepwise", "rare_tasks", 1);
  steps_of_rare_task("stepwise", "rare_tasks", 2);
  EXPECT_TRUE(same_model("whole", "stepwise"));
}

TEST(Sampling, ARowGoesByItsRarestTaskAndComesItsExpectedNumberOfTimes) {
  Matrix cells(16, 3);
  fill(cells, NAN);
  for (Index r = 0; r < 16; ++r) cells(r, 0) = 1;
  for (Index r = 0; r < 4; ++r) cells(r, 1) = 0;
  cells(0, 2) = 1;
  std::vector<Index> rows(16);
  std::iota(rows.begin(), rows.end(), 0);
  const std::vector<double> weights =
      RareTaskSampling{.limit = 3}.weights({.labels = {Labels::from_dense(cells)}}, rows);
  ASSERT_THAT(weights, testing::ElementsAre(3, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1));
  constexpr int kEpochs = 1000;
  std::vector<double> means(16);
  for (int epoch = 0; epoch < kEpochs; ++epoch) {
    const std::vector<Index> drawn = sample_rows(rows, weights, Random(epoch));
    ASSERT_EQ(drawn.size(), rows.size());
    for (const Index row : rows) {
      const auto times = static_cast<double>(std::ranges::count(drawn, row));
      ASSERT_LT(std::abs(times - weights[row] * 16 / 21), 1);
      means[row] += times / kEpochs;
    }
  }
  for (const Index row : rows) EXPECT_NEAR(means[row], weights[row] * 16 / 21, 0.06);
}

}  // namespace
}  // namespace lacuna::test
