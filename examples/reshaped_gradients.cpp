// Gradients of reshaped parameters, all gradients as one vector, and nodes that have none.
#include <lacuna/lacuna.h>

#include "example.h"

using namespace lacuna;  // NOLINT(google-build-using-namespace)

int main() {
  constexpr Index kSteps = 5;
  constexpr Index kFeatures = 4;
  Graph graph;
  const Node x = graph.input("x", kSteps * kFeatures);
  const Node labels = graph.labels("y", 3);
  const Node weight = graph.parameter("projection", kFeatures, 6, 0.5);
  const Node steps = matmul(reshape(x, kFeatures), weight);  // [batch x 5, 6]
  const Node states = lstm("lstm", steps, x, 8, {Direction::both});
  const Node head = graph.parameter("head", 3, 16, 0.5);  // a row for each task
  const Node logits = matmul(states, head, {.transpose_b = true}).named("logits");
  graph.minimize(binary_cross_entropy(logits, labels));

  Executor executor;
  Pass pass(graph, executor);
  pass.feed(x, Features{simulated(2, kSteps * kFeatures, 1), {5, 3}});  // values, and lengths
  pass.feed(labels, Labels::from_dense(Matrix{{1, 0, NAN}, {NAN, 1, NAN}}));
  pass.forward();
  const std::span<Gradient> gradients = pass.backward();

  const Matrix column = pass.gradient(reshape(weight, 24, 1)).to_matrix();
  const Matrix matrix = pass.gradient(weight).to_matrix();
  check(column.rows() == 24 && std::ranges::equal(column.values(), matrix.values()),
        "a reshape that is made after the loss has the reshaped gradient");

  const FlatGradient flat = flatten(graph.parameters(), gradients);
  Index absent_values = 0;
  for (const auto& [parameter, first, size, absent] : flat.stretches) {
    std::cout << first << " to " << first + size << ": " << parameter << ", "
              << (absent ? name_of(*absent) : "present") << '\n';
    if (absent) absent_values += size;
  }
  check(flat.values.size() == 24 + 2 * (6 + 8 + 1) * 32 + 3 * 16, "the vector has every weight");
  check(absent_values == 16 &&
            std::ranges::count_if(flat.values, [](float v) { return std::isnan(v); }) == 16,
        "the weights of the task without labels are marked absent, and nothing else is");

  const Gradient none = pass.gradient(sigmoid(logits).named("probabilities"));
  const std::string explanation = none.absence().explain();
  check(none.is_absent() && explanation.find("'probabilities'") != std::string::npos &&
            explanation.find("Ask instead for 'logits'") != std::string::npos,
        explanation);
}
