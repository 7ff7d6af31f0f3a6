#include <lacuna/builtin/catalog.h>
#include <lacuna/core/yaml.h>
#include <lacuna/experiment/run.h>
#include <lacuna/train/distributed/cores.h>
#include <lacuna/train/distributed/gradient_exchange.h>

#include "distributed/study.h"
#include "distributed/thread_ranks.h"

namespace lacuna::test {
namespace {

using testing::Each;
using testing::ElementsAre;

TEST(GradientExchange, SumsTheUnionAndSendsNothingElse) {
  const auto body = [](Collective& ranks) {
    Parameter table("table", Matrix(100'000, 2), Units::rows);
    Parameter columns("columns", Matrix(2, 3), Units::columns);
    Parameter unused("unused", Matrix(1000, 1000));
    Executor executor(1);
    GradientExchange exchange(std::vector{&table, &columns, &unused}, ranks, executor);

    std::vector<Gradient> own(3);
    StoredRows rows;
    StoredRows column;
    const Matrix dense{{1, 2, 3}, {4, 5, 6}};
    if (ranks.rank() == 0) {
      rows.present = {3, 70'000};
      rows.values = {{1, 2}, {0, 0}};
      own[1] = Gradient::dense(dense);
    } else if (ranks.rank() == 2) {
      rows.present = {3, 4};
      rows.values = {{10, 20}, {30, 40}};
      column.present = {1};
      column.values = {{10, 20}};
      own[1] = Gradient::rows(column, columns.layout());
      own[2] = Gradient::absent({Reason::no_label});
    }
    own[0] = Gradient::rows(rows, table.layout());

    const std::span<Gradient> sums = exchange.sum(own);
    const std::span<const Id> units = sums[0].row_values().units();
    EXPECT_THAT(std::vector(units.begin(), units.end()), ElementsAre(3, 4, 70'000));
    EXPECT_THAT((std::vector{sums[0].at(3, 0), sums[0].at(3, 1), sums[0].at(4, 0), sums[0].at(4, 1),
                             sums[0].at(70'000, 1)}),
                ElementsAre(11, 22, 30, 40, 0));
    const Matrix total = sums[1].to_matrix();
    EXPECT_THAT(std::vector(total.data(), total.data() + 6), ElementsAre(1, 12, 3, 4, 25, 6));
    EXPECT_TRUE(sums[2].is_absent());
    EXPECT_EQ(sums[2].reason(), Reason::no_label);
    EXPECT_LT(ranks.bytes_sent(), 300);
  };
  EXPECT_THAT(ThreadRank::run(3, body), Each(""));
}

TEST(Collective, GivesEveryRankTheErrorOfOne) {
  const auto body = [](Collective& ranks) {
    ranks.barrier();
    if (ranks.rank() == 2) throw Error("the disk has no room for the checkpoint");
    ranks.all_gather(std::vector<int>(100));
    ADD_FAILURE() << "a rank went on alone";
  };
  EXPECT_THAT(ThreadRank::run(3, body), Each("rank 2: the disk has no room for the checkpoint"));
}

TEST(Cores, AreSharedAmongTheRanksThatMayUseThem) {
  const std::vector<int> six{0, 1, 2, 3, 4, 5};
  EXPECT_EQ(fair_threads({six, six, six}, 1), 2);
  EXPECT_EQ(fair_threads({six, six, {6, 7, 8, 9}}, 0), 3);
  EXPECT_EQ(fair_threads({six, six, {6, 7, 8, 9}}, 2), 4);
  EXPECT_EQ(fair_threads({six, {}}, 0), 6);
  EXPECT_EQ(fair_threads({{0}, {0}}, 1), 1);
}

class OnThreads : public Study {
 protected:
  Experiment load(Executor& executor) const {
    Value config = load_yaml(dir / "study.yaml");
    for (const std::string& change : changes) apply_assignment(config, change);
    return Experiment::load(config, catalog, executor);
  }

  // Returns the model's bytes.
  std::string train(const std::string& name, Collective* ranks) const {
    Executor executor(1);
    Experiment experiment = load(executor);
    const Index rows = experiment.data.dataset.rows();
    const RunResult result = run(experiment, {.directory = dir / name, .ranks = ranks}, executor);
    const Index most = ceil_div(rows, ranks ? ranks->size() : 1);
    EXPECT_LE(experiment.data.dataset.rows(), most);
    EXPECT_LE(experiment.data.dataset.labels[0].cells.rows(), most);
    return result.model.to_bytes();
  }

  double last_training_loss(const std::string& name) const {
    const std::string lines = contents_of(dir / (name + "/history.jsonl"));
    const std::string last = lines.substr(lines.rfind('\n', lines.size() - 2) + 1);
    return parse_json(last, name).at("train").at("loss").number();
  }

  Catalog catalog = builtin_catalog();
  std::vector<std::string> changes;
};

class EachOption : public OnThreads, public testing::WithParamInterface<const char*> {};

TEST_P(EachOption, GivesTheModelOfOneProcessWithTheSameBitsOnAllRanks) {
  changes = {GetParam()};
  train("alone", nullptr);
  std::vector<std::string> models(3);
  ASSERT_THAT(
      ThreadRank::run(3, [&](Collective& ranks) { models[ranks.rank()] = train("three", &ranks); }),
      Each(""));
  EXPECT_TRUE(models[1] == models[0] && models[2] == models[0]);
  expect_close("three", "alone");
  EXPECT_NEAR(last_training_loss("three"), last_training_loss("alone"), 1e-4);
}

INSTANTIATE_TEST_SUITE_P(Ranks, EachOption,
                         testing::Values("training.shuffle=false", "training.reduction=labels",
                                         "training.reduction=tasks", "training.keep=best",
                                         "training.balancer=dwa", "training.balancer=pcgrad",
                                         "training.balancer=uncertainty",
                                         "training={epochs: 5, batch_size: 4, accumulate: 8}",
                                         "training={epochs: 1, batch_size: 2}",
                                         "optimizer.absent=zero", "optimizer.average=0.9",
                                         "training.sampling=rare_tasks",
                                         "optimizer.schedule=plateau", "trunk={type: mmoe}"));

TEST_F(OnThreads, RefusesRanksWithOtherData) {
  const auto body = [&](Collective& ranks) {
    Executor executor(1);
    Experiment experiment = load(executor);
    experiment.data.fingerprint += ranks.rank();
    run(experiment, {.ranks = &ranks}, executor);
  };
  EXPECT_THAT(ThreadRank::run(2, body),
              Each(testing::StartsWith("ranks 0 and 1 have different data")));
}

TEST_F(OnThreads, EndsAllWhenTheLossOfOneIsNotFinite) {
  const auto body = [&](Collective& ranks) {
    Executor executor(1);
    Experiment experiment = load(executor);
    Matrix features(experiment.data.dataset.features[0].dense());
    features(1, 0) = 1e38F;
    experiment.data.dataset.features[0].values = SharedMatrix(std::move(features));
    run(experiment, {.ranks = &ranks}, executor);
  };
  EXPECT_THAT(ThreadRank::run(2, body),
              Each(testing::MatchesRegex("rank 1: step .*: the loss of the task .* not finite.*")));
}

}  // namespace
}  // namespace lacuna::test
