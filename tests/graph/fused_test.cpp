#include <lacuna/compute/kernels.h>
#include <lacuna/graph/gradient_sum.h>
#include <lacuna/graph/observed_labels.h>
#include <lacuna/graph/ops.h>

#include "support/errors.h"
#include "support/gradient_check.h"

#include <numeric>

namespace lacuna::test {
namespace {

using testing::ElementsAre;

// tanh(x weight + bias), by plain loops.
std::vector<double> plain_layer(const std::vector<double>& x, const float* weight,
                                const float* bias, Index outputs) {
  std::vector<double> y(outputs);
  for (Index j = 0; j < outputs; ++j) {
    double total = bias[j];
    for (Index i = 0; i < std::ssize(x); ++i) total += x[i] * weight[i * outputs + j];
    y[j] = std::tanh(total);
  }
  return y;
}

TEST(Linear, JoinsDenseAndSparseInputs) {
  constexpr Index kOutputs = 37;
  const Matrix all = random_values(9, 40, 1, 0.2);
  for (const Isa isa : supported_isas()) {
    Graph graph;
    const std::vector inputs{graph.sparse_input("a", 17), graph.input("b", 3),
                             graph.sparse_input("c", 15), graph.input("d", 5)};
    const Node y = linear("l", inputs, kOutputs, {Activation::tanh});
    graph.minimize(mean(square(y), Over::columns));
    Executor executor(2, isa);
    Pass pass(graph, executor);
    pass.feed(inputs[0], Features{nonzeros_of(all.view().col_range(0, 17))});
    pass.feed(inputs[1], all.view().col_range(17, 3));
    pass.feed(inputs[2], Features{nonzeros_of(all.view().col_range(20, 15))});
    pass.feed(inputs[3], all.view().col_range(35, 5));

    Matrix expected(all.rows(), kOutputs);
    for (Index r = 0; r < all.rows(); ++r) {
      const std::vector row =
          plain_layer({all.row(r), all.row(r) + all.cols()}, graph.parameters()[0]->values().data,
                      graph.parameters()[1]->values().data, kOutputs);
      std::ranges::copy(row, expected.row(r));
    }
    EXPECT_TRUE(cells_match(pass.evaluate(y), expected));
    EXPECT_TRUE(gradients_match_differences(graph, pass, 200));
  }
}

TEST(Linear, MatchesDifferencesWithEveryActivationAndDropout) {
  using enum Activation;
  for (const Activation activation : {relu, gelu, silu, tanh, sigmoid, identity}) {
    for (const float share : {0.0F, 0.4F}) {
      SCOPED_TRACE(Nonlinearity({activation, share}).describe());
      Graph graph;
      const Node sparse = graph.sparse_input("sparse", 11);
      const Node dense = graph.input("dense", 3);
      const Node first = linear("first", {dense, sparse}, 7, {activation, share, share});
      const Node second = linear("second", {first, dense, first}, 21, {activation, share, share});
      graph.minimize(mean(square(second - 1), Over::columns));
      Executor executor(1);
      Pass pass(graph, executor);
      pass.feed(sparse, Features{nonzeros_of(random_values(6, 11, 1, 0.3))});
      pass.feed(dense, random_values(6, 3, 2));
      EXPECT_TRUE(gradients_match_differences(graph, pass));
    }
  }
}

TEST(Linear, DropsTheStatedShareInTrainingOnly) {
  Graph graph;
  const Node x = graph.input("x", 1);
  Matrix ones(1, 1000);
  fill(ones, 1);
  const Node y = linear({x}, graph.parameter("w", ones), {}, {.dropout = 0.25F});
  graph.minimize(y);
  Executor executor(1);
  Pass pass(graph, executor);
  pass.feed(x, Matrix{{1}, {1}, {1}, {1}});
  const double first = pass.forward();
  EXPECT_NEAR(first, 4000, 150);
  EXPECT_NEAR(std::count(pass.value(y).data, pass.value(y).data + 4000, 0.0F), 1000, 110);
  EXPECT_NE(pass.forward(), first);
  EXPECT_EQ(pass.forward({.step = 0}), first);
  EXPECT_TRUE(cells_match(pass.evaluate(y).row_range(3, 1), ones, 0));
}

TEST(Linear, HasTheRowsOfFeaturesInLabelledRowsBeforeDropout) {
  Graph graph;
  const Node x = graph.sparse_input("x", 5);
  const Node y = graph.labels("y", 1);
  graph.minimize(squared_error(linear("l", {x}, 1, {.input_dropout = 0.99F}), y));
  Executor executor(1);
  Pass pass(graph, executor);
  SparseMatrix features = nonzeros_of(Matrix{{1, 0, 1, 0, 1}, {0, 1, 0, 0, 0}});
  features.values[1] = 0;  // stored, but zero
  pass.feed(x, Features{features});
  pass.feed(y, Labels::from_dense(Matrix{{1}, {kNotANumber}}));
  pass.forward();
  const Gradient weight = pass.backward()[0];
  EXPECT_THAT(weight.row_values().units(), ElementsAre(0, 4));
  EXPECT_EQ(weight.reason(), Reason::no_feature);
}

TEST(Linear, SumsTheGradientsOfASharedWeight) {
  Graph graph;
  const Node a = graph.sparse_input("a", 9);
  const Node b = graph.sparse_input("b", 9);
  const Node index = graph.input("index", 1);
  const Node weight = graph.parameter("w", 9, 5, 1.0);
  const Node both = matmul(a, weight) * tanh(matmul(b, weight)) + gather(weight, index);
  graph.minimize(square(both));
  Executor executor(1);
  Pass pass(graph, executor);
  pass.feed(a, Features{nonzeros_of(Matrix{{1, 0, 2, 0, 0, 0, 0, 0, 0}})});
  pass.feed(b, Features{nonzeros_of(Matrix{{0, 0, 1, 0, 0, 0, 0, -1, 0}})});
  pass.feed(index, Matrix{{4}});
  EXPECT_TRUE(gradients_match_differences(graph, pass));
  EXPECT_THAT(pass.backward()[0].row_values().units(), ElementsAre(0, 2, 4, 7));

  graph.minimize({square(both), square(weight)});
  EXPECT_TRUE(gradients_match_differences(graph, pass));
  EXPECT_TRUE(pass.backward()[0].is_dense());
}

struct BlockCase {
  const char* name;
  Index rows;
  double density;  // every third task has a tenth of it, and task 1 has no label
  bool ragged;
  std::vector<Index> tower;
};

// A block of tasks on a trained input.
struct Block {
  static constexpr Index kTasks = 26;
  static constexpr Index kWidth = 13;

  explicit Block(const BlockCase& shape, Nonlinearity nonlinearity = {Activation::tanh}) {
    weights.starts = {0};
    for (Index t = 0; t < kTasks; ++t) {
      weights.starts.push_back(weights.starts.back() + (shape.ragged ? 1 + t % 4 : 1));
    }
    Index width = kWidth;
    for (const Index next : shape.tower) {
      const std::string name = "tower" + std::to_string(weights.tower.size());
      weights.tower.push_back({graph.parameter(name + ".w", kTasks, width * next, 0.5),
                               graph.parameter(name + ".b", kTasks, next, 0.5)});
      width = next;
    }
    weights.tower_nonlinearity = nonlinearity;
    weights.weight = graph.parameter("w", weights.starts.back(), width, 0.5);
    weights.bias = graph.parameter("b", weights.starts.back(), 1, 0.5);
    outputs = task_outputs(x, labels, weights);
    graph.minimize(weigh(square(outputs - label_values(labels)), labels));

    Matrix cells = random_values(shape.rows, kTasks, 2, shape.density, kNotANumber);
    for (Index r = 0; r < shape.rows; ++r) {
      cells(r, 1) = kNotANumber;
      for (Index t = 0; t < kTasks && r % 10 != 0; t += 3) cells(r, t) = kNotANumber;
    }
    batch = {{Features{random_values(shape.rows, 4, 1)}}, {Labels::from_dense(cells)}};
  }

  Matrix plain_outputs(ConstMatrixView input) const {
    Matrix result(input.rows, weights.starts.back());
    for (Index r = 0; r < input.rows; ++r) {
      for (Index t = 0; t < kTasks; ++t) {
        std::vector<double> h(input.row(r), input.row(r) + input.cols);
        for (const auto& [weight, bias] : weights.tower) {
          h = plain_layer(h, weight.parameter().values().row(t), bias.parameter().values().row(t),
                          bias.cols());
        }
        for (Index k = weights.starts[t]; k < weights.starts[t + 1]; ++k) {
          result(r, k) = static_cast<float>(
              std::inner_product(h.begin(), h.end(), weights.weight.parameter().values().row(k),
                                 double{weights.bias.parameter().values()(k, 0)}));
        }
      }
    }
    return result;
  }

  Matrix at_labels(const Matrix& all, const ColumnIndex& index) const {
    Matrix result(index.size(), outputs.cols());
    for (Index k = 0; k < index.column_count(); ++k) {
      const Index first = weights.starts[index.columns()[k]];
      const Index end = weights.starts[index.columns()[k] + 1];
      for (Index i = index.start(k); i < index.start(k + 1); ++i) {
        std::copy_n(all.row(index.rows()[i]) + first, end - first, result.row(i));
      }
    }
    return result;
  }

  Graph graph;
  Node x = linear("trunk", {graph.input("x", 4)}, kWidth);
  Node labels = graph.labels("y", kTasks);
  TaskWeights weights;
  Node outputs;
  Dataset batch;
};

std::vector<BlockCase> block_cases() {
  return {{"a dot product for each label", 33, 0.1, false},
          {"packed and unpacked tasks", 33, 0.9, false},
          {"ragged, few rows", 3, 0.6, true},
          {"ragged and packed", 21, 0.9, true},
          {"towers of one layer", 11, 0.5, false, {7}},
          {"ragged towers of two layers", 11, 0.5, true, {5, 18}},
          {"towers of three layers, many rows", 131, 0.9, false, {3, 4, 2}}};
}

TEST(TaskOutputs, MatchPlainLoopsAndFiniteDifferencesOnEveryIsa) {
  for (const Isa isa : supported_isas()) {
    Executor executor(1, isa);
    for (const BlockCase& shape : block_cases()) {
      SCOPED_TRACE(std::string(shape.name) + " on " + std::string(name_of(isa)));
      Block block(shape);
      Pass pass(block.graph, executor);
      pass.feed(block.batch);
      const Matrix expected = block.plain_outputs(pass.evaluate(block.x));
      EXPECT_TRUE(cells_match(pass.evaluate(all_task_outputs(block.x, block.weights)), expected));
      EXPECT_TRUE(cells_match(pass.value(block.outputs),
                              block.at_labels(expected, pass.labels(block.labels).by_task)));
      EXPECT_TRUE(gradients_match_differences(block.graph, pass, 30));
      pass.backward();
      EXPECT_FALSE(pass.gradient(block.weights.weight).has(block.weights.starts[1], 0));
      for (const TowerLayer& layer : block.weights.tower) {
        EXPECT_FALSE(pass.gradient(layer.weight).has(1, 0));
        EXPECT_EQ(pass.gradient(layer.bias).reason(), Reason::no_label);
      }
    }
  }
}

TEST(TaskOutputs, TowersMatchDifferencesUnderDropout) {
  Executor executor(2);
  for (const Activation activation : {Activation::relu, Activation::gelu}) {
    Block block({"", 9, 0.6, true, {6, 5}}, {activation, 0.3F});
    Pass pass(block.graph, executor);
    pass.feed(block.batch);
    EXPECT_TRUE(gradients_match_differences(block.graph, pass));
  }
}

TEST(TaskOutputs, FreezingOneParameterLeavesTheOtherGradients) {
  Executor executor(1);
  for (const BlockCase& shape : block_cases()) {
    Block block(shape);
    Pass pass(block.graph, executor);
    pass.feed(block.batch);
    pass.forward();
    std::vector<Matrix> expected;
    for (const Gradient& gradient : pass.backward()) expected.push_back(gradient.to_matrix());
    for (std::size_t frozen = 0; frozen < expected.size(); ++frozen) {
      block.graph.parameters()[frozen]->frozen = true;
      pass.forward();
      pass.backward();  // a second backward pass must find all that the first one did
      const std::span<const Gradient> gradients = pass.backward();
      EXPECT_EQ(gradients[frozen].reason(), Reason::frozen);
      for (std::size_t i = frozen + 1; i < expected.size(); ++i) {
        EXPECT_TRUE(cells_match(gradients[i].to_matrix(), expected[i], 0)) << shape.name;
      }
    }
  }
}

TEST(TaskOutputs, KnowTheNormsOfRowsThatTheyDoNotStore) {
  Executor executor(1);
  Block block(block_cases().front());
  Pass pass(block.graph, executor);
  pass.feed(block.batch);
  pass.forward();
  pass.backward();
  const Gradient gradient = pass.gradient(block.weights.weight);
  const Matrix values = gradient.to_matrix();
  const GradientRows& rows = gradient.row_values();
  Matrix scratch(1, values.cols());
  for (Index k = 0; k < std::ssize(rows.units()); ++k) {
    const float* row = values.row(rows.units()[k]);
    const double expected = std::inner_product(row, row + values.cols(), row, 0.0);
    EXPECT_NEAR(rows.squared_norm(k, values.cols(), scratch.data(), kernels_for(best_isa())),
                expected, 1e-5 * expected);
  }
}

TEST(GradientSum, IsPresentWhereAnyTermIs) {
  Executor executor(1);
  for (const Units units : {Units::rows, Units::columns}) {
    const UnitLayout layout{3, 3, units};
    const Matrix values{{1, 2, 3}, {2, kNotANumber, 5}, {3, 5, 6}};
    StoredRows first;
    first.present = {2};
    first.values = Matrix{{3, 5, 6}};
    ChosenUnits second;
    second.matrix = values.data();
    second.layout = layout;
    second.present = {0, 2};
    const auto oriented = [&](Matrix m) {
      for (Index i = 0; i < 3 && units == Units::columns; ++i) {
        for (Index j = 0; j < i; ++j) std::swap(m(i, j), m(j, i));
      }
      return m;
    };

    GradientSum sum(layout);
    sum.add(Gradient::absent({Reason::no_label}), executor);
    EXPECT_EQ(sum.gradient().reason(), Reason::no_label);
    sum.add(Gradient::rows(first, layout), executor);
    sum.add(Gradient::rows(second, layout), executor, 2);
    EXPECT_THAT(sum.gradient().row_values().units(), ElementsAre(0, 2));
    EXPECT_TRUE(cells_match(sum.gradient().to_matrix(-1),
                            oriented({{2, 4, 6}, {-1, -1, -1}, {9, 15, 18}})));
    const Matrix ones{{1, 1, 1}, {1, 1, 1}, {1, 1, 1}};
    sum.add(Gradient::dense(ones), executor);
    EXPECT_TRUE(
        cells_match(sum.gradient().dense_values(), oriented({{3, 5, 7}, {1, 1, 1}, {10, 16, 19}})));
    sum.clear();
    EXPECT_TRUE(sum.gradient().is_absent());
    EXPECT_THAT([&] { sum.add(Gradient::dense(first.values), executor); }, throws_with("shapes"));
  }
}

}  // namespace
}  // namespace lacuna::test
