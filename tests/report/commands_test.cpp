#include <lacuna/core/random.h>
#include <lacuna/io/npy_writer.h>

#include "cli/clinic.h"

#include <fmt/core.h>

#include <functional>

namespace lacuna::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class Reports : public Clinic {
 protected:
  /// A label from a row's number and its first feature, as the text of a cell.
  using Labeller = std::function<std::string(Index row, double x)>;

  /// Replaces the clinic by 1,000 simulated rows with 20 features. The first 400 are fold 0, which
  /// validates. `good` is a task that can be learned, and `odd` is the given one.
  void simulate(const std::string& type, const Labeller& odd) const {
    std::string table = "fold,good,odd";
    for (int f = 0; f < 20; ++f) table += fmt::format(",x{}", f);
    for (Index row = 0; row < 1000; ++row) {
      const Random draws = Random(1).fork(row);
      const double x = draws.normal(0);
      table += fmt::format("\n{},{:.3f},{}", row < 400 ? 0 : 1, x + draws.normal(30), odd(row, x));
      for (int f = 0; f < 20; ++f) table += fmt::format(",{:.3f}", draws.normal(f));
    }
    dir.write("table.csv", table);
    dir.write("clinic.yaml",
              "data: {table: table.csv, split: {type: folds, column: fold, valid: [0], test: []}}\n"
              "heads: {a: {type: regression, columns: [good]}, b: {type: " +
                  type +
                  ", columns: [odd]}}\n"
                  "trunk: {type: mlp, hidden: [32]}\n"
                  "optimizer: {type: adam, lr: 0.01}\n"
                  "training: {epochs: 4, batch_size: 50, patience: 0}\n");
  }

  /// Trains with these settings, and returns the kinds of finding that `inspect` gives.
  Words findings(const Words& settings = {}, int exit_code = 0) {
    Words options{"--force", "--threads", "1"};
    for (const std::string& setting : settings) options.insert(options.end(), {"--set", setting});
    trained = train("run", options);
    EXPECT_THAT(trained, exits_with(exit_code));
    diagnosis = parse_json(lacuna({"inspect", "run", "--json"}).out, "inspect");
    Words kinds;
    for (const Value& finding : diagnosis.at("findings").items()) {
      kinds.push_back(finding.at("kind").text());
    }
    return kinds;
  }

  /// Opens the report in Chromium, and returns what drive_report.js saw.
  Value browse(const std::string& query) const {
    dir.write("driven.html", fmt::format("{}<script>const QUERY = {};\n{}</script>",
                                         read("run/report.html"), to_json(query),
                                         contents_of(source_path("tests/report/drive_report.js"))));
    Words words = split(
        "chromium --headless --disable-gpu --disable-quic --no-first-run "
        "--disable-background-networking --disable-component-update --disable-sync "
        "--enable-logging=stderr --dump-dom",
        ' ');
    if (geteuid() == 0) words.emplace_back("--no-sandbox");
    words.insert(words.end(),
                 {"--user-data-dir=" + dir / "profile", "file://" + dir / "driven.html"});
    const Outcome browser = Process(words).wait();
    Words console = split(browser.err, '\n');
    std::erase_if(console, [](const std::string& line) {
      return line.find(":CONSOLE") == std::string::npos;
    });
    // The driver's own line shows that the console is heard.
    EXPECT_THAT(console, ElementsAre(HasSubstr("seen {"))) << browser.err;
    const std::string& line = console.at(console.size() - 1);
    return parse_json(line.substr(line.find('{'), line.rfind('}') + 1 - line.find('{')),
                      "the console");
  }

  static bool is_installed(const std::string& program) {
    return Process({"sh", "-c", "command -v " + program}).wait().exit_code == 0;
  }

  Outcome trained;
  Value diagnosis;
};

TEST_F(Reports, AHealthyRunRaisesNoFinding) {
  dir.write("clinic.yaml", contents_of(source_path("configs/quickstart.yaml")));
  EXPECT_THAT(findings(), IsEmpty());
  EXPECT_THAT(
      lacuna({"inspect", "run"}).out,
      testing::AllOf(HasSubstr("trunk.0.weight"), HasSubstr("glucose"), HasSubstr("No findings")));
}

TEST_F(Reports, HealthyRunsOnRealDataRaiseNoFinding) {
  for (const std::string name : {"nhanes", "tox21"}) {
    const std::optional<std::string> data = real_data(name);
    if (!data) GTEST_SKIP() << "LACUNA_DATA has no " << name;
    std::filesystem::create_directory_symlink(*data, dir / ("data/" + name));
    dir.write("clinic.yaml", contents_of(source_path("configs/" + name + ".yaml")));
    EXPECT_THAT(findings(), IsEmpty()) << name;
  }
}

TEST_F(Reports, FindsATaskWithoutLabelsAndTrainSaysSo) {
  simulate("binary", [](Index row, double x) { return row >= 400 ? "" : x > 0 ? "1" : "0"; });
  ASSERT_THAT(findings(), ElementsAre("no_labels"));
  EXPECT_THAT(trained.err, HasSubstr("'odd' never had a label"));
  EXPECT_THAT(lacuna({"inspect", "run"}).out, HasSubstr("48 no label"));
}

TEST_F(Reports, FindsATaskWithOneClassOrOneValue) {
  simulate("binary", [](Index, double) { return "1"; });
  EXPECT_THAT(findings(), ElementsAre("one_class"));
  simulate("regression", [](Index, double) { return "-999"; });
  EXPECT_THAT(findings(), ElementsAre("one_value"));
}

TEST_F(Reports, FindsATaskThatIsWorseThanItsBaseline) {
  simulate("binary", [](Index row, double x) { return (x > 0) == (row < 400) ? "1" : "0"; });
  ASSERT_THAT(findings(), Contains("worse_than_baseline"));
  EXPECT_THAT(trained.err, HasSubstr("The task 'odd' did worse"));
}

TEST_F(Reports, FindsOverfittingUnlessEarlyStoppingDealtWithIt) {
  simulate("regression",
           [](Index row, double x) { return std::to_string(x + Random(2).normal(row)); });
  const std::string long_run = "training={epochs: 40, batch_size: 50, patience: 0}";
  EXPECT_THAT(findings({long_run, "training.keep=last"}), Contains("overfitting"));
  EXPECT_THAT(trained.err, HasSubstr("overfitting"));
  EXPECT_THAT(findings({long_run}), ElementsAre("overfitting"));
  EXPECT_THAT(trained.err, Not(HasSubstr("overfitting")));
  EXPECT_THAT(findings({long_run, "training.patience=5"}), IsEmpty());
}

TEST_F(Reports, FindsDeadUnits) {
  EXPECT_THAT(findings({"optimizer.lr=1", "trunk.hidden=[32, 32]"}), Contains("dead_units"));
}

TEST_F(Reports, FindsVanishingGradientsAndThatNothingWasLearned) {
  EXPECT_THAT(findings({"optimizer={type: sgd, lr: 0.01}", "trunk.activation=sigmoid",
                        "trunk.hidden=[16, 16, 16, 16, 16, 16, 16, 16]"}),
              testing::IsSupersetOf({"vanishing_gradients", "not_learning"}));
}

TEST_F(Reports, FindsWeightsThatDoNotMove) {
  ASSERT_THAT(findings({"heads.profile.lr_scale=1e-9"}), Contains("not_moving"));
  EXPECT_THAT(diagnosis.at("findings").items()[0].at("subjects").texts(),
              ElementsAre("heads.profile.weight"));
}

TEST_F(Reports, FindsClippingOnNearlyEveryStep) {
  EXPECT_THAT(findings({"optimizer.clip_norm=0.001"}), ElementsAre("clipping"));
}

TEST_F(Reports, ARunThatDivergesCanBeInspected) {
  EXPECT_THAT(findings({"optimizer={type: sgd, lr: 1e12}"}, 1), Contains("diverged"));
  if (is_installed("chromium")) {
    EXPECT_EQ(browse("glucose").at("found").size(), 1);
  }
}

TEST_F(Reports, AreTheSameAfterAResumeAndAtAnyThreadCount) {
  ASSERT_THAT(train("a/run", {"--threads", "1", "--set", "training.epochs=9"}), exits_with(0));
  ASSERT_THAT(train("b/run", {"--threads", "3", "--set", "training.epochs=5"}), exits_with(0));
  ASSERT_THAT(train("b/run", {"--resume", "--set", "training.epochs=9"}), exits_with(0));
  EXPECT_EQ(read("a/run/diagnostics.json"), read("b/run/diagnostics.json"));
  EXPECT_TRUE(read("a/run/report.html") == read("b/run/report.html"));
}

TEST_F(Reports, InspectRefusesWhatItCannotRead) {
  EXPECT_THAT(lacuna({"inspect", "nowhere"}), exits_with(2, "nowhere"));
  for (const auto& [contents, message] : {std::pair{R"({"format_version": 2})", "upgrade"},
                                          {R"({"format_version": 1, "ru)", "diagnostics.json"},
                                          {R"({"format_version": 1})", "diagnostics.json"}}) {
    dir.write("diagnostics.json", contents);
    EXPECT_THAT(lacuna({"inspect", "."}), exits_with(2, message));
    EXPECT_THAT(lacuna({"inspect", ".", "--json"}), exits_with(2, message));
  }
}

TEST_F(Reports, GraphShowsWhatGoesAbsentAndGraphvizRendersIt) {
  EXPECT_THAT(
      lacuna({"graph", "clinic.yaml"}).out,
      testing::AllOf(HasSubstr("adam"), Not(HasSubstr("absent")), Not(HasSubstr("predictions"))));
  EXPECT_THAT(lacuna({"graph", "clinic.yaml", "--labelled", "profiel"}),
              exits_with(2, "did you mean 'profile'"));
  const std::string dot =
      lacuna({"graph", "clinic.yaml", "--labelled", "profile", "diagnoses"}).out;
  EXPECT_THAT(dot, HasSubstr("heads.measurements.weight\\nabsent: no label"));
  EXPECT_THAT(dot, Not(HasSubstr("heads.profile.weight\\nabsent")));
  if (!is_installed("dot")) GTEST_SKIP() << "Graphviz is not installed";
  const Outcome drawn = Process({"dot", "-Tsvg", dir.write("step.dot", dot)}).wait();
  EXPECT_THAT(drawn.out, HasSubstr("absent: no label"));
  EXPECT_EQ(drawn.err, "");
}

TEST_F(Reports, ThePageSortsAndSearchesAndKeepsNamesAsText) {
  if (!is_installed("chromium")) GTEST_SKIP() << "Chromium is not installed";
  const std::string hostile = "</script><script>console.error(1)</script><!--<img src=x>\"'&amp;";
  std::string table = read("data/clinic.csv");
  table.replace(table.find("glucose"), 7,
                R"csv("</script><script>console.error(1)</script><!--<img src=x>""'&amp;")csv");
  dir.write("data/clinic.csv", table);
  findings({"heads.measurements.columns=[systolic, '*script*']",
            "heads.\"<img src=y>\"={type: binary, columns: [referred]}"});
  EXPECT_THAT(read("run/report.html"),
              testing::AllOf(Not(HasSubstr("<img")), Not(HasSubstr("http:"))));

  const Value seen = browse("SCRIPT");
  EXPECT_THAT(seen.at("found").texts(), ElementsAre(hostile));
  EXPECT_EQ(seen.at("foreign_elements").integer(), 0);
  EXPECT_EQ(seen.at("broken_shapes").integer(), 0);
  EXPECT_GT(seen.at("plots").integer(), 7);
  std::vector<double> labels;
  for (const Value& task : diagnosis.at("tasks").items()) {
    labels.push_back(task.at("labels").number());
  }
  std::ranges::sort(labels);
  EXPECT_EQ(seen.at("ascending").numbers(), labels);
  std::ranges::reverse(labels);
  EXPECT_EQ(seen.at("descending").numbers(), labels);
}

TEST_F(Reports, ThePageStaysSmallWithTwentyThousandTasksAndShowsImages) {
  constexpr Index kRows = 400;
  constexpr Index kTasks = 20'000;
  constexpr Index kLabelsOfRow = 1000;
  Matrix pixels(kRows, 48);
  for (Index i = 0; i < pixels.size(); ++i) pixels.data()[i] = Random(1).uniform(i);
  save_npy(dir / "x.npy", pixels);
  std::string labels = fmt::format("%%MatrixMarket matrix coordinate real general\n{} {} {}\n",
                                   kRows, kTasks, kRows * kLabelsOfRow);
  for (Index i = 0; i < kRows * kLabelsOfRow; ++i) {
    const Index task = i % kLabelsOfRow * 20 + Random(2).below(20, i);
    labels += fmt::format("{} {} {:.2f}\n", i / kLabelsOfRow + 1, task + 1, Random(3).uniform(i));
  }
  dir.write("y.mtx", labels);
  dir.write("clinic.yaml",
            "data: {split: {type: random, valid: 0.1, test: 0.4}}\n"
            "features: {picture: {type: matrix, file: x.npy, shape: [6, 8]}}\n"
            "heads: {measurement: {type: regression, labels: y.mtx}}\n"
            "trunk: {type: mlp, hidden: [8]}\n"
            "training: {epochs: 2, batch_size: 4}\n");
  ASSERT_THAT(train("run", {"--threads", "1"}), exits_with(0));
  EXPECT_LT(read("run/report.html").size(), 5'000'000);
  EXPECT_LT(split(lacuna({"inspect", "run"}).out, '\n').size(), 80);
  if (!is_installed("chromium")) GTEST_SKIP() << "Chromium is not installed";
  const Value seen = browse("measurement.19999");
  EXPECT_THAT(seen.at("found").texts(), ElementsAre("measurement.19999"));
  EXPECT_LT(seen.at("elements").integer(), 10'000);
  EXPECT_EQ(seen.at("broken_shapes").integer(), 0);
  EXPECT_THAT(seen.at("images").texts(), testing::AllOf(Not(IsEmpty()), testing::Each("0 0 8 6")));
}

}  // namespace
}  // namespace lacuna::test
