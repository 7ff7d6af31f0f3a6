#include "cli/clinic.h"

namespace lacuna::test {
namespace {

using testing::HasSubstr;
using Train = Clinic;

TEST_F(Train, LearnsEveryKindOfTaskAndWritesTheRunFolder) {
  const Outcome outcome = train("run");
  ASSERT_THAT(outcome, exits_with(0, "6,000 read", "epoch 4/4"));
  EXPECT_THAT(outcome.out, HasSubstr("kidney_disease"));
  EXPECT_THAT(outcome.err, testing::Not(HasSubstr("\r")));
  const Value metrics = read_json("run/metrics.json");
  const Value& tasks = metrics.at("test").at("tasks");
  EXPECT_GT(tasks.at("diabetes").at("roc_auc").number(), 0.8);
  EXPECT_GT(tasks.at("profile").at("accuracy").number(), 0.6);
  EXPECT_GT(tasks.at("glucose").at("r2").number(), 0.6);
  EXPECT_EQ(split(read("run/history.jsonl"), '\n').size(), 4);
}

TEST_F(Train, ResolvedConfigGivesTheSameModelAtAnyThreadCount) {
  ASSERT_THAT(train("a", {"--threads", "1", "--set", "trunk.hidden=[512, 256]", "--set",
                          "training.epochs=1"}),
              exits_with(0));
  for (const char* threads : {"2", "5"}) {
    ASSERT_THAT(lacuna({"train", "a/config.yaml", "--out", "b", "--force", "--threads", threads}),
                exits_with(0));
    EXPECT_TRUE(same_model("a", "b"));
    EXPECT_EQ(read("a/config.yaml"), read("b/config.yaml"));
  }
}

TEST_F(Train, RowsWithoutLabelsChangeNothing) {
  ASSERT_THAT(train("a"), exits_with(0));
  std::string padded;
  int line = 0;
  for (const std::string& row : split(read("data/clinic.csv"), '\n')) {
    padded += row + "\n";
    if (++line % 7 == 1) padded += "X,900,1e6,,3,maybe,moon,,,,,,,,,,0,0\n";
  }
  dir.write("data/clinic.csv", padded);
  ASSERT_THAT(train("b"), exits_with(0));
  EXPECT_TRUE(same_model("a", "b"));
}

TEST_F(Train, InitialModelDoesNotDependOnTheOptimizer) {
  ASSERT_THAT(train("a", {"--set", "training.epochs=0"}), exits_with(0));
  ASSERT_THAT(train("b", {"--set", "training.epochs=0", "--set", "optimizer=sgd"}), exits_with(0));
  EXPECT_TRUE(same_model("a", "b"));
}

TEST_F(Train, EarlyStoppingKeepsTheBestEpoch) {
  ASSERT_THAT(train("a", {"--set", "training={epochs: 200, patience: 2, batch_size: 128}"}),
              exits_with(0, "Stopped early"));
  const Value run = read_json("a/metrics.json").at("run");
  EXPECT_EQ(run.at("epochs").integer(), run.at("kept_epoch").integer() + 2);
  ASSERT_THAT(train("b", {"--set", "training.keep=last", "--set",
                          "training.epochs=" + run.at("kept_epoch").text()}),
              exits_with(0));
  EXPECT_TRUE(same_model("a", "b"));
}

TEST_F(Train, AStatedOptimizerTypeIsThePlainRule) {
  ASSERT_THAT(train("run", {"--set", "optimizer=adam", "--set", "training.epochs=0"}),
              exits_with(0));
  for (const char* line :
       {"lr: 0.001", "weight_decay: 0\n", "clip_norm: 0\n", "average: 0\n", "type: constant"}) {
    EXPECT_THAT(read("run/config.yaml"), HasSubstr(line));
  }
}

TEST_F(Train, WrongInputIsRefusedBeforeAnythingIsOverwritten) {
  ASSERT_THAT(train("run"), exits_with(0));
  const std::string model = read("run/model.safetensors");
  EXPECT_THAT(train("run"), exits_with(2, "--resume", "--force"));
  for (const auto& [assignment, message] : std::vector<std::pair<std::string, std::string>>{
           {"optimizer.weight_decya=1", "did you mean 'weight_decay'"},
           {"optimizer.type=adma", "did you mean 'adam'"},
           {"training.batch_size=0", "at least 1"},
           {"trunk.hidden=[4000000, 4000000]", "memory"},
           {"heads.measurements.loss=softmax_cross_entropy", "mse"},
           {"heads.diagnoses.columns=[glucose2]", "glucose"},
           {"heads.diagnoses.columns=[severity]", "clinic.csv:"},
           {"data.table=nowhere.csv", "nowhere.csv"},
           {"version=2", "upgrade"}}) {
    EXPECT_THAT(train("run", {"--force", "--set", assignment}), exits_with(2, message));
  }
  EXPECT_TRUE(read("run/model.safetensors") == model);
}

TEST_F(Train, NeverReplacesAUsersOwnConfig) {
  const std::string own = read("clinic.yaml");
  dir.write("config.yaml", own);
  EXPECT_THAT(lacuna({"train", "config.yaml", "--out", ".", "--force"}),
              exits_with(2, "config.yaml"));
  EXPECT_EQ(read("config.yaml"), own);
}

TEST_F(Train, DivergenceStopsTheRunAndNamesTheStep) {
  EXPECT_THAT(train("run", {"--set", "optimizer={type: sgd, lr: 1e12}"}),
              exits_with(1, "step ", "not finite"));
  EXPECT_FALSE(exists("run/model.safetensors"));
}

TEST_F(Train, AWrongCallExitsWithTwo) {
  EXPECT_THAT(lacuna({}), exits_with(2, "train"));
  EXPECT_THAT(lacuna({"trian"}), exits_with(2, "did you mean 'train'"));
  EXPECT_THAT(lacuna({"train"}), exits_with(2, "CONFIG"));
  EXPECT_THAT(train("run", {"--resume", "--force"}), exits_with(2));
  EXPECT_THAT(lacuna({"predict", "nowhere", "data/clinic.csv"}), exits_with(2, "nowhere"));
}

TEST_F(Train, InitWritesAConfigThatChecksAndTrains) {
  const Outcome init =
      lacuna({"init", "data/clinic.csv", "--targets", "diabetes", "prof*", "glucose"});
  ASSERT_THAT(init, exits_with(0));
  EXPECT_THAT(init.out, HasSubstr("- crp  # numbers, but also '<0.5'"));
  dir.write("clinic.yaml", init.out);
  EXPECT_THAT(lacuna({"check", "clinic.yaml"}).out, HasSubstr("of memory"));
  EXPECT_FALSE(exists("runs"));
  EXPECT_THAT(train("run", {"--set", "training.epochs=1"}), exits_with(0));
}

TEST_F(Train, ListShowsOptionsWithTheirDefaults) {
  EXPECT_THAT(lacuna({"list", "adamw"}).out, HasSubstr("weight_decay: 0.01"));
  EXPECT_THAT(lacuna({"list"}).out, HasSubstr("clip_norm"));
  EXPECT_THAT(lacuna({"list", "loses"}), exits_with(2, "did you mean 'losses'"));
}

}  // namespace
}  // namespace lacuna::test
