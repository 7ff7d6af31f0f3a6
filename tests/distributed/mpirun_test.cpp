#include <lacuna/io/npy_writer.h>

#include "distributed/study.h"
#include "support/process.h"

namespace lacuna::test {
namespace {

using Words = std::vector<std::string>;

#ifdef __SANITIZE_ADDRESS__
constexpr bool kHasShadowMemory = true;
#else
constexpr bool kHasShadowMemory = false;
#endif

Words operator+(Words first, const Words& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Words training(const std::string& out, const Words& more = {}) {
  return Words{LACUNA_CLI, "train", "study.yaml", "--out", out} + more;
}

// Keeps to this machine: shared memory, or TCP on the loopback interface.
Words mpirun(int ranks, const std::string& transport = "vader") {
  Words words{LACUNA_MPIRUN, "--oversubscribe", "--allow-run-as-root", "--timeout", "120"};
  for (const auto& [key, value] : {std::pair<std::string, std::string>{"btl", "self," + transport},
                                   {"pml", "ob1"},
                                   {"plm", "isolated"},
                                   {"btl_tcp_if_include", "lo"},
                                   {"oob_tcp_if_include", "lo"},
                                   {"btl_vader_single_copy_mechanism", "none"},
                                   {"mpi_yield_when_idle", "1"}}) {
    words = words + Words{"--mca", key, value};
  }
  // Open MPI does not free all that it allocates.
  return words + Words{"-x", "LSAN_OPTIONS=detect_leaks=0", "-n", std::to_string(ranks)};
}

Index occurrences(const std::string& text, const std::string& part) {
  Index count = 0;
  for (auto at = text.find(part); at != std::string::npos; at = text.find(part, at + 1)) ++count;
  return count;
}

class Launched : public Study {
 protected:
  Outcome execute(const Words& command) const { return Process(command, dir.path()).wait(); }
};

class Mpirun : public Launched {
 protected:
  void SetUp() override {
    if (std::string_view(LACUNA_MPIRUN).empty()) GTEST_SKIP() << "needs Open MPI";
    Study::SetUp();
  }

  // Starts a run without end, and signals rank 1 once there is a checkpoint.
  Outcome signal_second_rank(int ranks, int signal) const {
    const Words notes_id{"sh", "-c", "echo $$ > id.$OMPI_COMM_WORLD_RANK; exec \"$@\"", "sh"};
    Process job(mpirun(ranks) + notes_id +
                    training("run", {"--set", "training.epochs=1000000", "--set",
                                     "training.checkpoint_every=4"}),
                dir.path());
    if (job.wait_until([&] { return std::filesystem::exists(dir / "run/checkpoint.safetensors"); }))
      kill(std::stoi(contents_of(dir / "id.1")), signal);
    return job.wait();
  }

  // Options for a run that goes a little beyond where that one stopped.
  Words a_little_longer() const {
    const Index epochs = occurrences(contents_of(dir / "run/history.jsonl"), "\n") + 2;
    return {"--set", "training.epochs=" + std::to_string(epochs), "--resume"};
  }
};

TEST_F(Mpirun, GivesTheModelOfOneProcessAndLeavesAnUnlabelledTaskAlone) {
  const Outcome alone = execute(training("alone"));
  ASSERT_THAT(alone, exits_with(0));
  ASSERT_EQ(metrics_of("alone").at("run").at("steps").integer(), 30);
  ASSERT_THAT(execute(training("start", {"--set", "training.epochs=0"})), exits_with(0));
  const std::vector<float> start = values_of(model_of("start"), "heads.flags.weight");

  for (const auto& [ranks, transport] : {std::pair{2, "tcp"}, {3, "vader"}}) {
    SCOPED_TRACE(transport);
    const Outcome outcome = execute(mpirun(ranks, transport) + training(transport));
    ASSERT_THAT(outcome, exits_with(0, fmt::format("Each of {} ranks sent", ranks)));
    EXPECT_EQ(occurrences(outcome.err, "epoch 5/5"), 1);
    EXPECT_EQ(occurrences(outcome.out, "\n"), occurrences(alone.out, "\n"));
    expect_close(transport, "alone");

    const std::vector<float> end = values_of(model_of(transport), "heads.flags.weight");
    EXPECT_FALSE(std::equal(&end[8], &end[16], &start[8])) << "lonely";
    EXPECT_TRUE(std::equal(end.begin() + 16, end.end(), &start[16])) << "never";
  }
}

TEST_F(Mpirun, ResumesOnAnotherNumberOfRanks) {
  ASSERT_THAT(execute(training("alone")), exits_with(0));
  ASSERT_THAT(execute(training("run", {"--set", "training.epochs=1"})), exits_with(0));
  ASSERT_THAT(execute(mpirun(3) + training("run", {"--set", "training.epochs=3", "--resume"})),
              exits_with(0, "Resuming after step 6"));
  ASSERT_THAT(execute(mpirun(2) + training("run", {"--resume"})),
              exits_with(0, "Resuming after step 18"));
  expect_close("run", "alone");

  std::filesystem::remove(dir / "run/checkpoint.safetensors");
  EXPECT_THAT(execute(mpirun(2) + training("run", {"--resume"})), exits_with(0));
  expect_close("run", "alone");
}

TEST_F(Mpirun, EndsWhenARankIsKilledAndKeepsTheCheckpointWhole) {
  ASSERT_THAT(signal_second_rank(3, SIGKILL), exits_with(128 + SIGKILL, "rank 1"));
  EXPECT_THAT(execute(training("run", a_little_longer())), exits_with(0, "Resuming after step"));
}

TEST_F(Mpirun, SavesAndStopsAllWhenOneRankIsAsked) {
  const Outcome stopped = signal_second_rank(2, SIGTERM);
  ASSERT_THAT(stopped, exits_with(130, "and saved run/checkpoint.safetensors"));
  EXPECT_EQ(occurrences(stopped.err, "stopped after"), 1);

  const Words longer = a_little_longer();
  ASSERT_THAT(execute(mpirun(2) + training("run", longer)), exits_with(0, "Resuming after step"));
  ASSERT_THAT(execute(mpirun(2) + training("unbroken", longer)), exits_with(0));
  EXPECT_TRUE(contents_of(dir / "run/model.safetensors") ==
              contents_of(dir / "unbroken/model.safetensors"));
}

TEST_F(Mpirun, ReportsTheErrorOfOneRankOnce) {
  const Outcome outcome = execute(mpirun(2) + training("run") + Words{":", "-n", "1"} +
                                  training("run", {"--set", "data.table=lost.csv"}));
  EXPECT_THAT(outcome, exits_with(2, "error: rank 2: ", "lost.csv"));
  EXPECT_EQ(occurrences(outcome.err, "error:"), 1);
  EXPECT_FALSE(std::filesystem::exists(dir / "run"));
}

TEST_F(Mpirun, RefusesASweep) {
  const Outcome outcome = execute(mpirun(2) + Words{LACUNA_CLI, "sweep", "study.yaml"});
  EXPECT_THAT(outcome, exits_with(2, "'lacuna sweep' cannot run across ranks"));
  EXPECT_EQ(occurrences(outcome.err, "error:"), 1);
}

TEST_F(Launched, ABuildWithoutMpiRefusesRanks) {
  if (LACUNA_HAS_MPI) GTEST_SKIP() << "this build has MPI";
  EXPECT_THAT(execute(Words{"env", "OMPI_COMM_WORLD_SIZE=2"} + training("run")),
              exits_with(2, "has no MPI"));
}

TEST_F(Launched, TrainsOnAMatrixLargerThanItMayAllocate) {
  if (kHasShadowMemory) GTEST_SKIP() << "a sanitizer does not run under a limit on memory";
  constexpr Index kBlockRows = 64;
  constexpr Index kRows = 256 * kBlockRows;
  constexpr Index kCols = 4096;
  constexpr Index kLimit = 192 << 20;
  Matrix block(kBlockRows, kCols);
  for (Index row = 0; row < kBlockRows; ++row) block(row, row) = 1;
  Matrix labels(kRows, 1);
  for (Index row = 0; row < kRows; ++row) labels(row, 0) = row % kBlockRows % 3 == 0 ? 1 : 0;
  save_npy(dir / "y.npy", labels);
  std::ofstream file(dir / "x.npy", std::ios::binary);
  NpyWriter writer(file, kRows, kCols);
  for (Index first = 0; first < kRows; first += kBlockRows) writer.append(block);
  writer.finish();
  file.close();
  ASSERT_GT(std::filesystem::file_size(dir / "x.npy"), kLimit);
  dir.write("study.yaml", R"(
features: {x: {type: matrix, file: x.npy}}
heads: {y: {type: binary, labels: y.npy}}
trunk: {type: mlp, hidden: [8]}
optimizer: {type: adam, lr: 0.03}
training: {epochs: 1, batch_size: 512}
)");

  const auto expect_to_learn = [&](const Words& launcher, const std::string& run) {
    const Words limited{"prlimit", fmt::format("--data={}", kLimit)};
    ASSERT_THAT(execute(launcher + limited + training(run, {"--threads", "1"})), exits_with(0));
    EXPECT_GT(metrics_of(run).at("test").at("heads").at("y").at("roc_auc").number(), 0.99);
  };
  expect_to_learn({}, "alone");
  if (!std::string_view(LACUNA_MPIRUN).empty()) expect_to_learn(mpirun(2), "two");
}

}  // namespace
}  // namespace lacuna::test
