#include <lacuna/core/random.h>

#include "cli/clinic.h"

namespace lacuna::test {
namespace {

class Resume : public Clinic {
 protected:
  static Words endless() { return {"--set", "training.epochs=100000"}; }

  static bool wait_for_log(Process& process, const char* text) {
    return process.wait_until([&] { return process.err().find(text) != std::string::npos; });
  }
};

TEST_F(Resume, FiftyKillsEndOnTheBitsOfAnUnbrokenRun) {
  const Words settings{
      "--resume",  "--set", "training.checkpoint_every=3", "--set", "optimizer.average=0.9",
      "--threads", "1"};
  ASSERT_THAT(train("whole", settings), exits_with(0));
  const Random random(1);
  int kills = 0;
  for (int attempt = 0; kills < 50; ++attempt) {
    Process process(command(training("broken", settings)), dir.path());
    // Most kills fall among steps and checkpoints, and some while the run starts or restores.
    if (attempt % 5 != 0) wait_for_log(process, "Training");
    std::this_thread::sleep_for(std::chrono::microseconds(random.below(30'000, attempt)));
    process.signal(SIGKILL);
    const Outcome outcome = process.wait();
    if (outcome.exit_code == 128 + SIGKILL) {
      ++kills;
      if (kills < 50) continue;
    }
    ASSERT_THAT(outcome, testing::AnyOf(exits_with(0), exits_with(128 + SIGKILL)));
    ASSERT_THAT(train("broken", settings), exits_with(0));
    ASSERT_TRUE(same_model("whole", "broken")) << "after " << kills << " kills";
    ASSERT_EQ(read("whole/history.jsonl"), read("broken/history.jsonl"));
    ASSERT_EQ(read("whole/metrics.json"), read("broken/metrics.json"));
    std::filesystem::remove_all(dir / "broken");
  }
}

TEST_F(Resume, InterruptAndTerminateSaveFirst) {
  for (const int signal : {SIGINT, SIGTERM}) {
    const std::string run = "run" + std::to_string(signal);
    Process process(command(training(run, endless())), dir.path());
    ASSERT_TRUE(wait_for_log(process, "epoch      1/"));
    process.signal(signal);
    ASSERT_THAT(process.wait(), exits_with(130, "--resume"));
    const std::size_t finished = split(read(run + "/history.jsonl"), '\n').size();
    const std::string epochs = "training.epochs=" + std::to_string(finished + 2);
    ASSERT_THAT(train(run, {"--resume", "--set", epochs}), exits_with(0, "Resuming"));
    ASSERT_THAT(train("whole", {"--force", "--set", epochs}), exits_with(0));
    EXPECT_TRUE(same_model("whole", run));
  }
}

TEST_F(Resume, AFinishedRunKeepsItsModelOrTakesMoreEpochs) {
  ASSERT_THAT(train("a"), exits_with(0));
  ASSERT_THAT(train("b", {"--set", "training.epochs=2"}), exits_with(0));
  for (int round = 0; round < 3; ++round) {
    if (round == 2) std::filesystem::remove(dir / "b/checkpoint.safetensors");
    ASSERT_THAT(train("b", {"--resume"}), exits_with(0));
    EXPECT_TRUE(same_model("a", "b"));
  }
}

TEST_F(Resume, AnotherExperimentIsRefusedWithTheDifference) {
  ASSERT_THAT(train("run"), exits_with(0));
  EXPECT_THAT(train("run", {"--resume", "--set", "optimizer.lr=0.5"}),
              exits_with(2, "optimizer.lr was 0.01 and is now 0.5"));
  EXPECT_THAT(train("run", {"--resume", "--set", "training.epochs=1"}), exits_with(2, "epoch 4"));
  dir.write("data/clinic.csv",
            read("data/clinic.csv") + "X,50,25,900,70,no,east,yes,,,,,,,,,0,0\n");
  EXPECT_THAT(train("run", {"--resume"}), exits_with(2, "the data has changed"));
  std::filesystem::remove(dir / "run/checkpoint.safetensors");
  EXPECT_THAT(train("run", {"--resume"}), exits_with(2, "is not the same"));
}

TEST_F(Resume, ACutOffCheckpointIsRefusedByName) {
  ASSERT_THAT(train("run"), exits_with(0));
  std::filesystem::resize_file(dir / "run/checkpoint.safetensors", 5000);
  EXPECT_THAT(train("run", {"--resume"}), exits_with(2, "checkpoint.safetensors"));
}

TEST_F(Resume, TwoProcessesCannotShareAFolder) {
  Process first(command(training("run", endless())), dir.path());
  ASSERT_TRUE(wait_for_log(first, "Training"));
  for (const char* flag : {"--resume", "--force"})
    EXPECT_THAT(train("run", {flag}), exits_with(2, "run"));
  EXPECT_TRUE(first.running());
  EXPECT_TRUE(exists("run/config.yaml"));
}

TEST_F(Resume, AFailedWriteLeavesTheLastCheckpointWhole) {
  ASSERT_THAT(train("run", {"--set", "training.epochs=2"}), exits_with(0));
  const std::string checkpoint = read("run/checkpoint.safetensors");
  // A limit on file size fails a write as a full disk does.
  Words limited = command(training("run", {"--resume"}));
  limited.insert(limited.begin(),
                 {"prlimit", "--fsize=" + std::to_string(checkpoint.size() - 100)});
  EXPECT_THAT(Process(limited, dir.path()).wait(), exits_with(1, "run/"));
  EXPECT_TRUE(read("run/checkpoint.safetensors") == checkpoint);
  ASSERT_THAT(train("run", {"--resume"}), exits_with(0));
  ASSERT_THAT(train("whole"), exits_with(0));
  EXPECT_TRUE(same_model("whole", "run"));
}

}  // namespace
}  // namespace lacuna::test
