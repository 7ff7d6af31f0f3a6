#include "cli/clinic.h"

namespace lacuna::test {
namespace {

// Runs the configs in configs/, from a copy that has the data beside it.
class Configs : public Clinic {
 protected:
  void SetUp() override {
    Clinic::SetUp();
    for (const auto& entry : std::filesystem::directory_iterator(source_path("configs"))) {
      if (entry.path().extension() != ".yaml") continue;
      names.push_back(entry.path().filename());
      std::filesystem::copy(entry.path(), dir / names.back());
    }
  }

  // The test scores of a config on real data, if that data is here.
  std::optional<Value> scores_on(const std::string& name) {
    const std::optional<std::string> data = real_data(name);
    if (!data) return std::nullopt;
    std::filesystem::create_directory_symlink(*data, dir / ("data/" + name));
    EXPECT_THAT(lacuna({"train", name + ".yaml"}), exits_with(0));
    return read_json("runs/" + name + "/metrics.json").at("test");
  }

  Words names;
};

TEST_F(Configs, EveryExampleOnTheClinicTrainsAndPredicts) {
  int examples = 0;
  for (const std::string& name : names) {
    const std::string text = read(name);
    if (text.find("table: data/clinic.csv") == std::string::npos ||
        text.find("\nsweep:") != std::string::npos)
      continue;
    if (name == "transfer.yaml") continue;  // needs an earlier run; the experiment suite has it
    SCOPED_TRACE(name);
    ++examples;
    ASSERT_THAT(lacuna({"train", name, "--out", "run", "--force", "--set", "training.epochs=2"}),
                exits_with(0));
    EXPECT_THAT(lacuna({"evaluate", "run"}), exits_with(0));
    EXPECT_THAT(lacuna({"predict", "run", "data/clinic.csv"}), exits_with(0));
  }
  EXPECT_GT(examples, 0);
}

TEST_F(Configs, Tox21) {
  const auto scores = scores_on("tox21");
  if (!scores) GTEST_SKIP() << "needs $LACUNA_DATA/tox21";
  EXPECT_GE(scores->at("heads").at("assays").at("roc_auc").number(), 0.80);
}

TEST_F(Configs, Chembl) {
  const auto scores = scores_on("chembl");
  if (!scores) GTEST_SKIP() << "needs $LACUNA_DATA/chembl";
  EXPECT_EQ(scores->at("tasks").size(), 691);
  EXPECT_LE(scores->at("heads").at("potency").at("rmse").number(), 0.77);
}

TEST_F(Configs, Nhanes) {
  const auto scores = scores_on("nhanes");
  if (!scores) GTEST_SKIP() << "needs $LACUNA_DATA/nhanes";
  EXPECT_GE(scores->at("tasks").at("Diabetes").at("roc_auc").number(), 0.78);
  EXPECT_LE(scores->at("tasks").at("HealthGen").at("log_loss").number(), 1.3);
  EXPECT_GE(scores->at("tasks").at("Testosterone").at("r2").number(), 0.66);
}

}  // namespace
}  // namespace lacuna::test
