#include <lacuna/lacuna.h>

#include "support/errors.h"
#include "support/files.h"
#include "support/gradient_check.h"

#include <latch>
#include <thread>

namespace lacuna::test {
namespace {

constexpr Index kSequences = 600;
constexpr Index kSteps = 5;

// Sequences of two features padded with NaN, and a sparse group. The label is the first feature of
// the last real step, plus 2 if the row has sparse feature 1.
void add_sequences(Sources& sources) {
  Matrix x = random_values(kSequences, 2 * kSteps, 1);
  Matrix lengths(kSequences, 1);
  Matrix kinds(kSequences, 3);
  Matrix y(kSequences, 1);
  for (Index row = 0; row < kSequences; ++row) {
    const Index length = 1 + row % kSteps;
    std::fill(x.row(row) + 2 * length, x.row(row + 1), kNotANumber);
    lengths(row, 0) = static_cast<float>(length);
    kinds(row, row % 3) = 1;
    y(row, 0) = x(row, 2 * (length - 1)) + 2 * kinds(row, 1);
  }
  sources.add("x", MatrixData{{.shape = {kSequences, kSteps, 2}}, std::move(x)});
  sources.add("lengths", lengths);
  sources.add("kinds", nonzeros_of(kinds));
  sources.add("y", y);
}

class FromYaml : public testing::Test {
 public:
  FromYaml() { add_sequences(sources); }
  Experiment load() { return Experiment::load(config, catalog, executor, {.sources = &sources}); }

  Catalog catalog = builtin_catalog();
  Sources sources;
  Executor executor{1};
  Value config = parse_yaml(R"(
    features:
      kind: {type: matrix, file: "memory:kinds"}
      visits: {type: matrix, file: "memory:x", lengths: "memory:lengths"}
    heads: {y: {type: regression, labels: "memory:y"}}
    trunk: {type: sequence, projection: 8, hidden: 8, bidirectional: true}
    optimizer: {type: adam, lr: 0.02}
    training: {epochs: 15, batch_size: 32}
  )");
};

TEST_F(FromYaml, ASequenceTrunkLearnsFromItsLastStepAndFromOtherGroups) {
  for (const char* change : {"trunk.dense=[]", "trunk.dense=[16]", "trunk.dropout=0.05"}) {
    apply_assignment(config, change);
    Experiment experiment = load();
    const Value scores = run(experiment, {}, executor).metrics.at("test");
    EXPECT_GT(scores.at("heads").at("y").at("r2").number(), 0.95) << change;
  }
}

TEST_F(FromYaml, ASequenceTrunkNeedsASequenceAndALayer) {
  config["features"].erase("visits");
  EXPECT_THAT([&] { load().make_model(); }, throws_with("trunk.type", "[rows, steps, features]"));
  apply_assignment(config, "trunk.hidden=[]");
  EXPECT_THAT([&] { load(); }, throws_with("trunk.hidden", "an LSTM layer"));
}

TEST_F(FromYaml, ALoadedModelPredictsFromManyThreadsAtOnce) {
  constexpr int kThreads = 6;
  apply_assignment(config, "training.epochs=1");
  Experiment experiment = load();
  const Model trained = run(experiment, {}, executor).model;
  const TempDir folder;
  trained.save(folder / "model.safetensors");
  const Model model = Model::load(folder / "model.safetensors", catalog);

  // Each thread has rows of its own, so a buffer that two shared would show.
  const auto predict = [&](const Model& by, int thread, int repeats) {
    Executor own(1 + thread % 2);
    Predictor predictor(by, own);
    Batcher batcher(experiment.data.dataset, Batcher::Take::features);
    const auto rows = std::span(experiment.data.split.train).subspan(thread, 1 + 40 * thread);
    std::vector<Matrix> answers(repeats);
    for (Matrix& answer : answers) answer.assign(predictor.predict(batcher.gather(rows)));
    return answers;
  };
  std::vector<std::vector<Matrix>> answers(kThreads);
  std::latch start(kThreads);
  std::vector<std::jthread> threads(kThreads);
  for (int thread = 0; thread < kThreads; ++thread) {
    threads[thread] = std::jthread([&, thread] {
      start.arrive_and_wait();
      answers[thread] = predict(model, thread, 50);
    });
  }
  threads.clear();
  for (int thread = 0; thread < kThreads; ++thread) {
    const Matrix expected = predict(trained, thread, 1).front();
    for (const Matrix& answer : answers[thread]) ASSERT_TRUE(cells_match(answer, expected, 0));
  }
}

TEST(Shortcuts, AreAsStrictAsAConfig) {
  EXPECT_EQ(update_rule("adam")->lr(), 1e-3);
  EXPECT_THAT([] { update_rule("{type: sgd, momentun: 0.9}"); }, throws_with("'momentum'"));
  EXPECT_THAT([] { update_rule("adan"); }, throws_with("did you mean 'adam'"));
  EXPECT_THAT([] { rate_schedule("{gamma: 0.5}"); }, throws_with("type"));
}

std::string without_spaces(std::string text) {
  std::erase_if(text, [](char letter) { return letter == ' ' || letter == '\n'; });
  return text;
}

TEST(LibraryPage, EveryListingIsPartOfAnExample) {
  std::string examples;
  for (const auto& file : std::filesystem::directory_iterator(source_path("examples"))) {
    if (file.path().extension() == ".cpp") examples += without_spaces(contents_of(file.path()));
  }
  constexpr std::string_view kFence = "```cpp\n";
  const std::string page = contents_of(source_path("docs/library.md"));
  int listings = 0;
  for (auto at = page.find(kFence); at != std::string::npos; at = page.find(kFence, at)) {
    at += kFence.size();
    const std::string listing = page.substr(at, page.find("```", at) - at);
    EXPECT_NE(examples.find(without_spaces(listing)), std::string::npos) << listing;
    ++listings;
  }
  EXPECT_GT(listings, 0);
}

}  // namespace
}  // namespace lacuna::test
