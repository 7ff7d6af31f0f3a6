#include <lacuna/core/yaml.h>
#include <lacuna/experiment/sweep/results.h>
#include <lacuna/io/directory_lock.h>

#include "cli/clinic.h"
#include "support/errors.h"

#include <cmath>
#include <set>

namespace lacuna::test {
namespace {

using testing::HasSubstr;
using testing::Not;

std::vector<Trial> trials_of(const std::string& yaml) {
  const Value config = parse_yaml(yaml);
  Options root(config);
  return plan_trials(read_sweep(root, 7), config);
}

TEST(SweepPlan, AGridCrossesListsIntegersAndVariants) {
  const std::vector<Trial> trials = trials_of(R"(
optimizer: sgd
sweep:
  vary:
    optimizer.lr: [0.1, 0.2, 0.1]
    training.epochs: {integers: [1, 3]}
    size: {variants: {plain: {}, wide: {trunk.hidden: [9], trunk.dropout: 0.5}}}
  seeds: 2)");
  ASSERT_EQ(trials.size(), 2 * 3 * 2);
  EXPECT_EQ(describe_settings(trials.back()), "optimizer.lr=0.2 training.epochs=3 size=wide");
  EXPECT_EQ(trials.back().config_of(trials.back().runs.back(), parse_yaml("optimizer: sgd")),
            parse_yaml("{optimizer: {type: sgd, lr: 0.2}, training: {epochs: 3}, trunk: {hidden: "
                       "[9], dropout: 0.5}, seed: 8, data: {split: {type: random, seed: 7}}}"));
}

TEST(SweepPlan, RandomDrawsFollowTheirDistributionsAndAreSharedByWhatIsCompared) {
  const std::string search =
      "sweep: {by: side, vary: {side: [a, b], lr: {log_uniform: [1e-4, 1]}, "
      "share: {uniform: [2, 4]}, depth: {integers: [1, 3]}}, samples: ";
  const std::vector<Trial> trials = trials_of(search + "400}");
  ASSERT_EQ(trials.size(), 800);
  double mean_exponent = 0;
  double mean_share = 0;
  std::set<Index> depths;
  for (std::size_t i = 0; i < trials.size(); i += 2) {
    const Value& drawn = trials[i].settings;
    EXPECT_EQ(drawn.at("lr"), trials[i + 1].settings.at("lr"));
    mean_exponent += std::log10(drawn.at("lr").number()) / 400;
    mean_share += drawn.at("share").number() / 400;
    depths.insert(drawn.at("depth").integer());
  }
  EXPECT_NEAR(mean_exponent, -2, 0.2);
  EXPECT_NEAR(mean_share, 3, 0.1);
  EXPECT_THAT(depths, testing::ElementsAre(1, 2, 3));
  EXPECT_EQ(trials_of(search + "3}").back().name, trials[5].name);
}

TEST(SweepPlan, FoldsAndSeedsShapeTheSplit) {
  const auto last_split = [](const std::string& yaml) {
    return trials_of(yaml).front().runs.back().changes.at("data.split");
  };
  EXPECT_EQ(last_split("{data: {split: {type: group, column: g, valid: 0.2}}, sweep: {folds: 3}}"),
            parse_yaml("{type: kfold, column: g, seed: 7, folds: 3, fold: 2}"));
  EXPECT_EQ(last_split("{data: {split: kfold}, sweep: {seeds: 2, resplit: true}}"),
            parse_yaml("{type: kfold, folds: 5, fold: 4}"));
  EXPECT_EQ(last_split("{data: {split: {type: folds, test: [c]}}, sweep: {folds: [a, b]}}"),
            parse_yaml("{type: folds, test: [c], valid: [b]}"));
}

TEST(SweepPlan, MistakesAreNamed) {
  for (const auto& [section, message] : std::vector<std::pair<std::string, std::string>>{
           {"{seed: 2}", "did you mean 'seeds'"},
           {"{seeds: [1, 1]}", "each of them once"},
           {"{vary: {a: []}}", "one or more values"},
           {"{vary: {a: 3}}", "expected a list"},
           {"{vary: {seed: [1, 2]}}", "sweep.seeds"},
           {"{vary: {a: {loguniform: [1, 2]}}}", "did you mean 'log_uniform'"},
           {"{vary: {a: {uniform: [1, 2]}}}", "sweep.samples"},
           {"{vary: {a: {log_uniform: [0, 2]}}, samples: 2}", "above 0"},
           {"{vary: {a: {integers: [2, 1]}}}", "[lowest, highest]"},
           {"{vary: {a: {integers: [0, 1e12]}}}", "more than 100,000 runs"},
           {"{vary: {a: [1], v: {variants: {x: {a: 2}}}}}", "both set 'a'"},
           {"{vary: {a: [1]}, by: b}", "not in sweep.vary"},
           {"{select: coverage_90}", "no metric with a better end"},
           {"{folds: [0, 1]}\ndata: {split: {type: folds, test: [1]}}",
            "'1' is in data.split.test"},
           {"{folds: [0, 1]}", "give their number"}}) {
    const std::string yaml = "sweep: " + section;
    EXPECT_THAT([&] { trials_of(yaml); }, throws_with(message)) << section;
  }
}

TEST(SweepRanking, GoesByTheMeanOnValidationRowsAlone) {
  SweepResults results{{.axes = {{.name = "side", .is_compared = true}},
                        .select = "roc_auc",
                        .higher_is_better = true}};
  const auto add = [&](const char* name, const char* side, double low, double high, double test) {
    Trial& trial = results.trials.emplace_back(Trial{name, Value::map({{"side", side}})});
    for (const double valid : {low, high}) {
      trial.runs.push_back({.scores = Value::map({{"valid", Value::map({{"roc_auc", valid}})},
                                                  {"test", Value::map({{"roc_auc", test}})}})});
    }
  };
  add("lucky", "=<b>", 0.5, 0.9, 0.99);
  add("steady", "=<b>", 0.7, 0.8, 0.61);
  add("other", "plain", 0.6, 0.6, 0.55);
  add("broken", "plain", 1, 1, 1);
  results.trials.back().runs.back() = {.failure = "<script>"};
  EXPECT_THAT(results.to_value().at("ranked").texts(),
              testing::ElementsAre("steady", "lucky", "other"));
  EXPECT_THAT(results.to_value().at("winners").texts(), testing::ElementsAre("steady", "other"));
  EXPECT_THAT(results.to_text(), HasSubstr("0.7500 ± 0.0707  0.6100"));
  EXPECT_THAT(results.to_text(), Not(HasSubstr("0.9900")));
  EXPECT_THAT(results.to_csv(), HasSubstr("'=<b>"));
  EXPECT_THAT(results.to_html(),
              testing::AllOf(HasSubstr("&#60;script&#62;"), Not(HasSubstr("<b>"))));
}

class Sweep : public Clinic {
 protected:
  static Words sweeping(const std::string& out, const std::string& section,
                        const Words& more = {}) {
    Words arguments{"sweep", "clinic.yaml", "--out", out, "--set", "sweep=" + section};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return arguments;
  }
  Outcome sweep(const std::string& out, const std::string& section, const Words& more = {}) const {
    return lacuna(sweeping(out, section, more));
  }

  // The folders of a sweep that hold a file.
  Words runs_with(const std::string& out, const std::string& file) const {
    Words runs;
    const Value index = read_json(out + "/sweep.json");
    for (const Value& trial : index.at("trials").items()) {
      for (const std::string& run : trial.at("runs").texts()) {
        if (exists(std::filesystem::path(out) / run / file))
          runs.push_back(std::filesystem::path(out) / run);
      }
    }
    return runs;
  }
};

TEST_F(Sweep, EachRunHasTheBitsOfTrain) {
  ASSERT_THAT(
      sweep("s", "{vary: {optimizer.lr: [1e-5, 0.01]}, seeds: 2, keep: all}", {"--threads", "3"}),
      exits_with(0));
  const Words runs = runs_with("s", "model.safetensors");
  ASSERT_EQ(runs.size(), 4);
  EXPECT_THAT(runs_with("s", "checkpoint.safetensors"), testing::IsEmpty());
  EXPECT_THAT(runs_with("s", "report.html"), testing::IsEmpty());
  ASSERT_THAT(train("plain", {"--set", "sweep.seeds=2"}), exits_with(0, "'lacuna sweep' runs"));
  EXPECT_TRUE(same_model("plain", runs[2]));
  ASSERT_THAT(lacuna({"train", "s/best.yaml", "--out", "best"}), exits_with(0));
  EXPECT_TRUE(same_model("best", runs[2]));
  ASSERT_THAT(lacuna({"train", runs[1] + "/config.yaml", "--out", "again"}), exits_with(0));
  EXPECT_TRUE(same_model("again", runs[1]));

  const Value first = read_json(runs[2] + "/metrics.json");
  const Value second = read_json(runs[3] + "/metrics.json");
  EXPECT_FALSE(same_model(runs[2], runs[3]));
  EXPECT_EQ(first.at("run").at("data_fingerprint"), second.at("run").at("data_fingerprint"));
  EXPECT_NEAR(
      std::stod(split(split(read("s/results.csv"), '\n').at(1), ',').at(4)),
      (first.at("valid").at("error").number() + second.at("valid").at("error").number()) / 2,
      1e-12);
}

TEST_F(Sweep, SaysWhenTrialsTrainDifferentTasks) {
  const auto table = [&](const std::string& weights) {
    return lacuna({"sweep", "clinic.yaml", "--force", "--set",
                   "sweep={vary: {heads.profile.weight: " + weights + "}}"})
        .out;
  };
  EXPECT_THAT(table("[0, 1]"), testing::HasSubstr("may not compare"));
  EXPECT_THAT(table("[2, 1]"), testing::Not(testing::HasSubstr("may not compare")));
}

TEST_F(Sweep, AFailedTrialDoesNotEndIt) {
  const Outcome outcome = sweep("s", "{vary: {optimizer.lr: [1e30, -1, 0.01]}}");
  ASSERT_THAT(outcome, exits_with(0));
  EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr("1 trial, ranked"), HasSubstr("not finite"),
                                          HasSubstr("found -1")));
  EXPECT_THAT(sweep("t", "{vary: {optimizer.lr: [1e30]}}"), exits_with(1, "every trial failed"));
}

TEST_F(Sweep, AFaultInEveryTrialStopsItBeforeAnythingIsWritten) {
  EXPECT_THAT(sweep("s", "{vary: {optimizer.lrr: [0.1, 0.2]}}"),
              exits_with(2, "did you mean 'lr'"));
  EXPECT_THAT(sweep("s", "{select: diagnosis.roc_auc}"), exits_with(2, "'diagnoses.roc_auc'"));
  EXPECT_THAT(sweep("s", "{seeds: 2}", {"--set", "data.split=none"}),
              exits_with(2, "validation rows"));
  EXPECT_THAT(lacuna({"sweep", "clinic.yaml", "--out", "s"}), exits_with(2, "'sweep' is missing"));
  EXPECT_FALSE(exists("s"));
}

TEST_F(Sweep, ResumesToTheSameTablesAfterAnySignal) {
  const std::string section = "{vary: {optimizer.lr: [0.001, 0.003, 0.01]}, folds: 3}";
  ASSERT_THAT(sweep("whole", section), exits_with(0));
  for (const int signal : {SIGINT, SIGKILL}) {
    Process process(command(sweeping("broken", section, {"--resume", "--threads", "1"})),
                    dir.path());
    process.wait_until([&] { return process.err().find("valid error") != std::string::npos; });
    process.signal(signal);
    ASSERT_THAT(process.wait(), testing::AnyOf(exits_with(128 + signal), exits_with(0)));
  }
  ASSERT_THAT(sweep("broken", section, {"--resume"}), exits_with(0, "finished before"));
  for (const std::string file : {"/results.csv", "/sweep.json", "/best.yaml"})
    EXPECT_EQ(read("broken" + file), read("whole" + file));
  EXPECT_EQ(runs_with("broken", "model.safetensors").size(), 3);
}

TEST_F(Sweep, GrowsWithoutRepeatingItselfAndKeepsTheChosenModels) {
  ASSERT_THAT(sweep("s", "{vary: {optimizer.lr: [0.01]}, keep: none}"), exits_with(0));
  EXPECT_THAT(lacuna({"predict", "s", "data/clinic.csv"}), exits_with(2, "sweep.keep=best"));
  const std::string grown = "{vary: {optimizer.lr: [1e-6, 0.01]}, select: glucose.rmse}";
  ASSERT_THAT(sweep("s", grown, {"--resume"}), exits_with(0, "1 of them finished before"));
  EXPECT_THAT(runs_with("s", "model.safetensors"),
              testing::ElementsAre(runs_with("s", "metrics.json").at(1)));
  EXPECT_THAT(sweep("s", grown, {"--resume", "--set", "training.epochs=1"}),
              exits_with(2, "training.epochs was 4 and is now 1"));
}

TEST_F(Sweep, GuardsItsFolderAndOtherPeoplesFiles) {
  dir.write("results.csv", "mine");
  EXPECT_THAT(sweep(".", "{seeds: 1}", {"--force"}), exits_with(2, "no sweep wrote this"));
  ASSERT_THAT(sweep("s", "{seeds: 1}"), exits_with(0));
  EXPECT_THAT(sweep("s", "{seeds: 1}"), exits_with(2, "--resume"));
  const std::string run = runs_with("s", "model.safetensors").at(0);
  EXPECT_THAT(sweep("s", "{seeds: 1}", {"--force", "--set", "transfer=" + run}),
              exits_with(2, "starts from"));
  {
    const DirectoryLock held(dir / "s");
    EXPECT_THAT(sweep("s", "{seeds: 1}", {"--force"}), exits_with(2, "in use"));
  }
  dir.write(run + "/notes.txt", "mine");
  ASSERT_THAT(sweep("s", "{seeds: [5], reports: true}", {"--force"}), exits_with(0));
  EXPECT_EQ(runs_with("s", "report.html").size(), 1);
  EXPECT_FALSE(exists(run + "/metrics.json"));
  EXPECT_EQ(read(run + "/notes.txt"), "mine");
}

TEST_F(Sweep, TheExamplesRun) {
  std::filesystem::create_directory(dir / "configs");
  std::filesystem::create_directory_symlink(dir / "data", dir / "configs/data");
  for (const std::string name : {"quickstart", "transfer", "sweep"}) {
    const std::string path = "configs/" + name + ".yaml";
    std::filesystem::copy(source_path(path), dir / path);
    EXPECT_THAT(lacuna({name == "sweep" ? "sweep" : "train", path, "--set", "training.epochs=1"}),
                exits_with(0));
  }
}

TEST_F(Sweep, TheTutorialRuns) {
  std::string script =
      "PATH=\"$(dirname '" LACUNA_CLI "'):$(dirname '" LACUNA_SIMULATE "'):$PATH\"\n";
  bool in_commands = false;
  for (const std::string& line : split(contents_of(source_path("docs/tutorial.md")), '\n')) {
    if (line.starts_with("```")) {
      in_commands = line == "```sh";
    } else if (in_commands) {
      script += line + "\n";
    }
  }
  ASSERT_THAT(Process({"sh", "-e", dir.write("tutorial.sh", script)}, dir.path()).wait(),
              exits_with(0));
  const Words rows = split(read("runs/tutorial/predictions.csv"), '\n');
  ASSERT_EQ(rows.at(0), "patient,diabetes,diabetes:spread,glucose,glucose:spread");
  EXPECT_GT(std::stod(split(rows.at(1), ',').at(1)), 0.7);
  EXPECT_LT(std::stod(split(rows.at(2), ',').at(1)), 0.3);
  const auto diabetes = [&](const std::string& run) {
    return lacuna(
               {"predict", "runs/tutorial/" + run, "runs/tutorial/new.csv", "--tasks", "diabetes"})
        .out;
  };
  EXPECT_EQ(diabetes("second"), diabetes("first"));
}

}  // namespace
}  // namespace lacuna::test
