#include <lacuna/graph/ops.h>
#include <lacuna/graph/ops/formula.h>

#include "support/errors.h"
#include "support/gradient_check.h"

#include <functional>

namespace lacuna::test {
namespace {

// Odd sizes, so that every vector loop has a remainder.
constexpr Index kRows = 5;
constexpr Index kCols = 19;

struct OpCase {
  const char* name;
  std::function<Node(Node a, Node b)> build;
  std::function<double(double a, double b)> formula;  // of an element-wise op
};

std::vector<OpCase> op_cases() {
  const auto logistic = [](double x) { return 1 / (1 + std::exp(-x)); };
  const auto one_row = [](Node x) { return mean(x, Over::rows); };
  return {
      {"add", add, std::plus()},
      {"subtract", subtract, std::minus()},
      {"multiply", multiply, std::multiplies()},
      {"divide", [](Node a, Node b) { return a / (b + 3); },
       [](double a, double b) { return a / (b + 3); }},
      {"scalars", [](Node a, Node b) { return 2 - a * 4 + -b / 2; },
       [](double a, double b) { return 2 - a * 4 - b / 2; }},
      {"one node twice", [](Node a, Node) { return a * a + a; },
       [](double a, double) { return a * a + a; }},
      {"square", [](Node a, Node) { return square(a); }, [](double a, double) { return a * a; }},
      {"exp and log", [](Node a, Node b) { return exp(a) + log(b + 2); },
       [](double a, double b) { return std::exp(a) + std::log(b + 2); }},
      {"relu and gelu", [](Node a, Node b) { return relu(a) + gelu(b); },
       [](double a, double b) { return std::max(a, 0.0) + b * std::erfc(-b / std::sqrt(2)) / 2; }},
      {"silu, tanh and sigmoid", [](Node a, Node b) { return silu(a) + tanh(b) * sigmoid(a); },
       [=](double a, double b) { return (a + std::tanh(b)) * logistic(a); }},
      {"squared error", squared_error, [](double a, double b) { return (a - b) * (a - b); }},
      {"binary cross-entropy", [](Node a, Node b) { return binary_cross_entropy(a * 3, b * b); },
       [=](double a, double b) {
         return -b * b * std::log(logistic(3 * a)) - (1 - b * b) * std::log(logistic(-3 * a));
       }},
      {"a user's formula",
       [](Node a, Node) {
         return formula(
             "cube", a, [](float v) { return v * v * v; }, [](float v) { return 3 * v * v; });
       },
       [](double a, double) { return a * a * a; }},
      {"dropout",
       [](Node a, Node b) {
         return dropout(a, 0.3F) + activate(b, {Activation::relu, 0.5F});
       }},
      {"broadcasts",
       [=](Node a, Node b) { return (one_row(a) - sum(b, Over::columns)) * mean(a); }},
      {"softmax", [](Node a, Node b) { return softmax(a) + a * b; }},
      {"softmax cross-entropy",
       [](Node a, Node) {
         return softmax_cross_entropy(a, a.graph().constant(Matrix{{0}, {18}, {3}, {3}, {7}})) +
                softmax_cross_entropy(a,
                                      square(a.graph().constant(random_values(kRows, kCols, 9))));
       }},
      {"layer norm", [=](Node a, Node b) { return layer_norm(a, one_row(b), one_row(a)); }},
      {"mixture",
       [](Node a, Node b) {
         return mixture(softmax(slice(a, 2, 3)), {a, b, a});
       }},
      {"concat and slice",
       [](Node a, Node b) {
         return slice(concat({a, b, a}), 11, 30);
       }},
      {"reshape and transpose",
       [](Node a, Node b) { return reshape(a, kCols, kRows) * transpose(b); }},
      {"matmul", [](Node a, Node b) { return matmul(a, transpose(b)); }},
      {"matmul, a transposed", [](Node a, Node b) { return matmul(a, b, {.transpose_a = true}); }},
      {"matmul, b transposed", [](Node a, Node b) { return matmul(a, b, {.transpose_b = true}); }},
      {"matmul, both",
       [](Node a, Node b) {
         return matmul(a, transpose(b), {true, true});
       }},
      {"gather",
       [](Node a, Node) {
         return gather(a, a.graph().constant(Matrix{{4, 0}, {kNotANumber, 4}}));
       }},
      {"select",
       [](Node a, Node) {
         return select(a, a.graph().constant(random_values(kRows, kCols, 9, 0.5)));
       }},
  };
}

TEST(Ops, MatchTheirFormulasAndFiniteDifferencesOnEveryIsa) {
  const Matrix a = random_values(kRows, kCols, 1);
  const Matrix b = random_values(kRows, kCols, 2);
  for (const Isa isa : supported_isas()) {
    Executor executor(1, isa);
    for (const OpCase& op : op_cases()) {
      SCOPED_TRACE(std::string(op.name) + " on " + std::string(name_of(isa)));
      Graph graph;
      const Node y = op.build(graph.parameter("a", a), graph.parameter("b", b));
      graph.minimize(y * graph.constant(random_values(y.shape().rows, y.cols(), 3)));
      Pass pass(graph, executor);
      EXPECT_TRUE(gradients_match_differences(graph, pass));
      if (!op.formula) continue;
      Matrix expected(kRows, kCols);
      for (Index i = 0; i < a.size(); ++i) {
        expected.data()[i] = static_cast<float>(op.formula(a.data()[i], b.data()[i]));
      }
      EXPECT_TRUE(cells_match(pass.evaluate(y), expected));
    }
  }
}

TEST(Ops, LogFollowsTheStandardAtTheEdges) {
  Graph graph;
  Executor executor(1);
  Pass pass(graph, executor);
  const ConstMatrixView y = pass.evaluate(log(graph.constant(Matrix{{0, -1}})));
  EXPECT_EQ(y(0, 0), -std::numeric_limits<float>::infinity());
  EXPECT_TRUE(std::isnan(y(0, 1)));
}

TEST(Ops, CrossEntropiesSurviveHugeLogits) {
  Graph graph;
  const Node logits = graph.parameter("z", Matrix{{1e4F, -1e4F}});
  const Node binary = binary_cross_entropy(logits, graph.constant(Matrix{{1, 1}}));
  const Node classes = softmax_cross_entropy(logits, graph.constant(Matrix{{1}}));
  graph.minimize({binary, classes});
  Executor executor(1);
  Pass pass(graph, executor);
  EXPECT_DOUBLE_EQ(pass.forward(), 3e4);
  EXPECT_TRUE(cells_match(pass.backward()[0].to_matrix(), Matrix{{1, -2}}));
}

TEST(Ops, ReadAnInputWithGapsBetweenItsRows) {
  Graph graph;
  const Node x = graph.input("x", 2);
  const Node y = reshape(square(reshape(x, 1)), 2) + x;
  Executor executor(1);
  Pass pass(graph, executor);
  const Matrix wide{{1, 2, kNotANumber}, {3, 4, kNotANumber}};
  pass.feed(x, Features{SharedMatrix(wide.view().col_range(0, 2), nullptr)});
  EXPECT_TRUE(cells_match(pass.evaluate(y), Matrix{{2, 6}, {12, 20}}));
}

TEST(Ops, GiveTheSameBitsOnAnyNumberOfThreads) {
  const auto gradients_on = [](int threads) {
    Graph graph;
    const Node x = graph.input("x", 130);
    const Node hidden = layer_norm("norm", matmul(x, graph.parameter("w", 130, 257, 0.1)));
    const Node gate = softmax(linear("gate", {x}, 2));
    const Node mixed = mixture(gate, {hidden, dropout(tanh(hidden), 0.2F)});
    graph.minimize(mean(square(mixed * graph.parameter("s", 1, 1, 1.0))));
    Executor executor(threads);
    Pass pass(graph, executor);
    pass.feed(x, random_values(700, 130, 1));
    pass.forward();
    std::vector<Matrix> result;
    for (const Gradient& gradient : pass.backward()) result.push_back(gradient.to_matrix());
    return result;
  };
  const std::vector<Matrix> expected = gradients_on(1);
  for (const int threads : {2, 5}) {
    const std::vector<Matrix> actual = gradients_on(threads);
    for (std::size_t i = 0; i < actual.size(); ++i) {
      EXPECT_TRUE(cells_match(actual[i], expected[i], 0));
    }
  }
}

TEST(LossOnLabels, IsWeightedAndDividedAsTheReductionSays) {
  Graph graph;
  const Node x = graph.input("x", 1);
  const Node labels = graph.labels("y", 3);
  graph.minimize(squared_error(x * graph.parameter("w", Matrix{{1, 1, 1}}), labels));
  Executor executor(1);
  Pass pass(graph, executor);
  constexpr float kGap = kNotANumber;
  Labels fed = Labels::from_dense(Matrix{{1, 2, kGap}, {kGap, kGap, kGap}, {3, kGap, 5}});
  fed.weights = {1, 2, 1, 0};
  pass.feed(x, Matrix(3, 1));
  pass.feed(labels, fed);
  EXPECT_DOUBLE_EQ(pass.forward(), (1 + 2 * 4 + 9) / 2.0);
  EXPECT_NEAR(pass.forward({.reduction = Reduction::labels}), (1 + 2 * 4 + 9) / 3.0, 1e-6);
  EXPECT_DOUBLE_EQ(pass.forward({.reduction = Reduction::tasks}), (1 + 9) / 2.0 + 2 * 4);
  EXPECT_FALSE(pass.backward()[0].has(0, 2));

  fed.censors.assign(4, Censor::above);
  pass.feed(labels, fed);
  EXPECT_THAT([&] { pass.forward(); }, throws_with("'y' has censored labels"));
}

TEST(LossOnLabels, TakesClassesForEachTask) {
  Graph graph;
  const Node x = graph.input("x", 4);
  const Node labels = graph.labels("y", 2);
  const Node weight = graph.parameter("w", 4, 6, 1.0);
  graph.minimize(softmax_cross_entropy(matmul(x, weight), labels));
  Executor executor(1);
  Pass pass(graph, executor);
  pass.feed(x, random_values(2, 4, 1));
  pass.feed(labels, Labels::from_dense(Matrix{{kNotANumber, 2}, {kNotANumber, 0}}));
  EXPECT_TRUE(gradients_match_differences(graph, pass));
  EXPECT_THAT(pass.backward()[0].row_values().units(), testing::ElementsAre(3, 4, 5));

  pass.feed(labels, Labels::from_dense(Matrix{{kNotANumber, 3}, {kNotANumber, 0}}));
  EXPECT_THAT([&] { pass.forward(); }, throws_with("a target is 3", "from 0 to 2"));
}

TEST(BuildErrors, PrintTheShapes) {
  Graph graph;
  const Node x = graph.input("x", 4);
  const Node w = graph.parameter("w", 5, 2, 1.0);
  const Node y = graph.labels("y", 3);
  const auto names_both = throws_with("'x' [batch, 4]", "'w' [5, 2]");
  EXPECT_THAT([&] { x + w; }, names_both);
  EXPECT_THAT([&] { matmul(x, w); }, names_both);
  EXPECT_THAT([&] { matmul(x, w, {.transpose_a = true}); }, names_both);
  EXPECT_THAT(([&] { concat({x, w}); }), names_both);
  EXPECT_THAT([&] { linear({x}, w, {}); }, names_both);
  EXPECT_THAT([&] { layer_norm(x, w, w); }, names_both);
  EXPECT_THAT([&] { mixture(x, {w}); }, names_both);
  EXPECT_THAT([&] { select(w, x); }, names_both);
  EXPECT_THAT([&] { squared_error(x, w); }, names_both);
  EXPECT_THAT([&] { softmax_cross_entropy(x, w); }, names_both);
  EXPECT_THAT([&] { slice(x, 3, 2); }, throws_with("2 columns from column 3", "[batch, 4]"));
  EXPECT_THAT([&] { reshape(x, 3); }, throws_with("rows of 3", "[batch, 4]"));
  EXPECT_THAT([&] { reshape(w, 3, 2); }, throws_with("[3, 2]", "[5, 2]"));
  EXPECT_THAT([&] { transpose(x); }, throws_with("batch cannot become columns"));
  EXPECT_THAT([&] { matmul(x, x, {.transpose_b = true}); }, throws_with("cannot become columns"));
  EXPECT_THAT([&] { observed(x, y); }, throws_with("[batch, 4]", "'y' [batch, 3]"));
  EXPECT_THAT([&] { select(x, relu(x)); }, throws_with("mask must come from Graph::input"));
  EXPECT_THAT([&] { square(y); }, throws_with("labels"));
  EXPECT_THAT([&] { sum(graph.sparse_input("s", 2)); }, throws_with("through linear first"));
  EXPECT_THAT([&] { square(Node()); }, throws_with("empty"));
  Graph other;
  EXPECT_THAT([&] { x + other.input("z", 4); }, throws_with("another graph"));
}

TEST(BuildErrors, RefuseProbabilitiesWhereLogitsBelong) {
  Graph graph;
  const Node x = graph.input("x", 4);
  const Node mask = graph.input("mask", 1);
  const auto gives_the_fix = throws_with("takes logits", "Pass the value before the sigmoid");
  for (const Node squashed : {sigmoid(x), softmax(x), linear("l", {x}, 4, {Activation::sigmoid})}) {
    const Node moved = select(slice(reshape(reshape(dropout(squashed, 0.5F), 2), 4), 1, 2), mask);
    EXPECT_THAT([&] { binary_cross_entropy(squashed, x); }, gives_the_fix);
    EXPECT_THAT([&] { softmax_cross_entropy(moved, mask); }, gives_the_fix);
    EXPECT_THAT([&] { binary_cross_entropy(moved, graph.labels("y", 2)); }, gives_the_fix);
    EXPECT_NO_THROW(binary_cross_entropy(x * squashed, squashed));
  }
}

TEST(Gather, RefusesAnIndexOutsideTheTable) {
  Graph graph;
  const Node index = graph.input("index", 1);
  const Node rows = gather(graph.parameter("table", 3, 2, 1.0), index);
  Executor executor(1);
  Pass pass(graph, executor);
  for (const float bad : {3.0F, -1.0F, 0.5F, 1e30F}) {
    pass.feed(index, Matrix{{0}, {bad}});
    EXPECT_THAT([&] { pass.evaluate(rows); }, throws_with("row 1, column 0", "from 0 to 2"));
  }
}

}  // namespace
}  // namespace lacuna::test
