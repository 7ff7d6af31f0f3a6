#include <lacuna/builtin/catalog.h>
#include <lacuna/core/json.h>
#include <lacuna/graph/ops.h>

#include "support/errors.h"
#include "support/files.h"
#include "support/gradient_check.h"

namespace lacuna::test {
namespace {

Matrix matrix_from(const Value& numbers, Index cols) {
  Matrix result(numbers.size() / cols, cols);
  std::ranges::copy(numbers.numbers(), result.data());
  return result;
}

Features with_padding(Matrix values, Index features, std::vector<Id> lengths, float padding) {
  for (Index row = 0; row < std::ssize(lengths); ++row) {
    std::fill(values.row(row) + lengths[row] * features, values.row(row + 1), padding);
  }
  return {std::move(values), std::move(lengths)};
}

void check_against_pytorch(const Value& known, Executor& executor) {
  const Index steps = known.at("steps").integer();
  const Index features = known.at("features").integer();
  const Schema schema{{{.name = "x", .width = steps * features, .steps = steps}}, {{}}};
  Graph graph;
  const Node x = graph.input("x", steps * features);
  const Node states =
      builtin_catalog().trunks.create(Options(known.at("trunk")))->build({x}, schema).front();
  graph.minimize(squared_error(states, graph.input("targets", states.cols())));
  const auto known_for = [&](const char* key, const Parameter& parameter) {
    const std::string name = parameter.name().substr(std::size("trunk.x.") - 1);
    return matrix_from(known.at(key).at(name), parameter.values().cols);
  };
  ASSERT_EQ(std::ssize(graph.parameters()), known.at("weights").size());
  for (Parameter* parameter : graph.parameters()) {
    copy(known_for("weights", *parameter), parameter->values());
  }

  const std::vector<double> lengths = known.at("lengths").numbers();
  const Dataset batch{{with_padding(matrix_from(known.at("x"), x.cols()), features,
                                    {lengths.begin(), lengths.end()}, kNotANumber),
                       {matrix_from(known.at("targets"), states.cols())}}};
  const Matrix expected = matrix_from(known.at("states"), states.cols());
  Pass pass(graph, executor);
  pass.feed(batch);
  EXPECT_TRUE(cells_match(pass.evaluate(states), expected));
  pass.forward();
  const std::span<const Gradient> gradients = pass.backward();
  for (std::size_t i = 0; i < gradients.size(); ++i) {
    const Parameter& parameter = *graph.parameters()[i];
    EXPECT_TRUE(cells_match(gradients[i].dense_values(), known_for("gradients", parameter)))
        << parameter.name();
  }
}

TEST(SequenceTrunk, MatchesPyTorchWithNaNInThePadding) {
  const std::string path = source_path("tests/fixtures/sequence.json");
  const Value cases = parse_json(contents_of(path), path);
  for (const Isa isa : supported_isas()) {
    Executor executor(2, isa);
    for (const std::string& name : cases.keys()) {
      SCOPED_TRACE(name + " on " + std::string(name_of(isa)));
      check_against_pytorch(cases.at(name), executor);
    }
  }
}

// Three steps of two features, under a bidirectional LSTM and a mask on its rows.
struct Recurrent {
  explicit Recurrent(bool every_step, int threads = 1) : executor(threads) {
    states = lstm("lstm", steps, x, 19, {Direction::both, every_step});
    graph.minimize(select(square(reshape(states, states.shape().rows * states.cols()) - 1), mask));
  }

  std::vector<Matrix> gradients() {
    pass.forward();
    std::vector<Matrix> result;
    for (const Gradient& gradient : pass.backward()) result.push_back(gradient.to_matrix());
    return result;
  }

  Graph graph;
  Executor executor;
  Pass pass{graph, executor};
  Node x = graph.input("x", 6);
  Node mask = graph.input("mask", 1);
  Node steps = linear("projection", {reshape(x, 2)}, 5);
  Node states;
};

TEST(Lstm, MatchesFiniteDifferences) {
  for (const bool every_step : {false, true}) {
    Recurrent net(every_step);
    net.pass.feed(net.x, with_padding(random_values(4, 6, 1), 2, {3, 0, 1, 2}, kNotANumber));
    net.pass.feed(net.mask, Matrix{{1}, {1}, {1}, {1}});
    EXPECT_TRUE(gradients_match_differences(net.graph, net.pass));
  }
}

TEST(Lstm, PaddingMaskedRowsAndThreadsChangeNoBit) {
  const auto gradients_with = [](float junk, int threads) {
    constexpr Index kSequences = 101;
    Recurrent net(false, threads);
    Matrix values = random_values(kSequences, 6, 1);
    const Matrix mask = random_values(kSequences, 1, 2, 0.7);
    std::vector<Id> lengths;
    for (Index row = 0; row < kSequences; ++row) {
      lengths.push_back(static_cast<Id>(row % 4));
      if (mask(row, 0) == 0) fill(values.view().row_range(row, 1), junk);
    }
    net.pass.feed(net.x, with_padding(values, 2, lengths, junk));
    net.pass.feed(net.mask, mask);
    return net.gradients();
  };
  const std::vector<Matrix> expected = gradients_with(0, 1);
  for (const auto& actual : {gradients_with(kNotANumber, 2), gradients_with(1e30F, 5)}) {
    for (std::size_t i = 0; i < actual.size(); ++i) {
      EXPECT_TRUE(cells_match(actual[i], expected[i], 0));
    }
  }
}

TEST(Lstm, PaddingHasNoGradient) {
  Recurrent net(false);
  net.pass.feed(net.mask, Matrix{{1}, {1}});
  net.pass.feed(net.x, Features{random_values(2, 6, 1), {1, 2}});
  net.gradients();
  EXPECT_THAT(net.pass.gradient(net.steps).row_values().units(), testing::ElementsAre(0, 3, 4));

  net.pass.feed(net.x, Features{random_values(2, 6, 1), {0, 0}});
  net.pass.forward();
  for (const Gradient& gradient : net.pass.backward()) {
    EXPECT_EQ(gradient.reason(), Reason::no_feature);
  }
  net.pass.feed(net.x, Features{random_values(2, 6, 1), {1, 4}});
  EXPECT_THAT([&] { net.pass.forward(); }, throws_with("row 1 has the length 4", "0 to 3"));
  EXPECT_THAT([&] { lstm("other", net.steps, net.mask, 2); },
              throws_with("[batch x 3, 5]", "'mask' [batch, 1]"));
}

}  // namespace
}  // namespace lacuna::test
