// "My weights do not change." Some do and some cannot, and a comparison of snapshots says which.
#include <lacuna/lacuna.h>

#include "example.h"

#include <filesystem>

using namespace lacuna;  // NOLINT(google-build-using-namespace)

constexpr Index kSide = 8;
constexpr Index kClasses = 3;

static bool on_border(Index pixel) {
  const auto at_edge = [](Index place) { return place == 0 || place == kSide - 1; };
  return at_edge(pixel / kSide) || at_edge(pixel % kSide);
}

// Noise inside a blank border, with one bright pixel that tells the class.
static Dataset simulated_images(Index rows) {
  Matrix images = simulated(rows, kSide * kSide, 1);
  Matrix classes(rows, 1);
  for (Index r = 0; r < rows; ++r) {
    for (Index pixel = 0; pixel < images.cols(); ++pixel) {
      if (on_border(pixel)) images(r, pixel) = 0;
    }
    images(r, 3 * kSide + 2 + r % kClasses) += 3;
    classes(r, 0) = static_cast<float>(r % kClasses);
  }
  return {{Features{images}}, {Labels::from_dense(classes)}};
}

static void build(Graph& graph) {
  const Node weight = graph.parameter("weight", kSide * kSide, kClasses, 0.1);
  graph.parameter("bias", Matrix(1, kClasses));  // the mistake: it is never added
  const Node logits = matmul(graph.input("image", kSide * kSide), weight);
  graph.minimize(softmax_cross_entropy(logits, graph.labels("class", 1)));
}

static void examine(const Comparison& changes) {
  std::cout << changes.describe();
  const Matrix& change = changes["weight"].change;
  bool just_the_centre = true;
  for (Index pixel = 0; pixel < change.rows(); ++pixel) {
    const Index still = std::count(change.row(pixel), change.row(pixel + 1), 0.0F);
    just_the_centre &= still == (on_border(pixel) ? kClasses : 0);
    std::cout << (still == kClasses ? " ." : " #") << (pixel % kSide == kSide - 1 ? "\n" : "");
  }
  check(just_the_centre, "the border stays and the centre moves");
  check(changes["bias"].moved == 0 && changes["bias"].untrained == Reason::no_path,
        "the bias has no path to a loss");
}

int main() {
  Graph graph;
  build(graph);
  Executor executor;
  Pass pass(graph, executor);
  Optimizer optimizer(graph.parameters(), update_rule("{type: sgd, lr: 0.1}"), executor);
  const Dataset images = simulated_images(300);
  pass.feed(images);

  const Snapshot before(graph);
  for (int step = 0; step < 50; ++step) {
    pass.forward();
    optimizer.step(pass.backward());
  }
  const Comparison changes = compare(before, Snapshot(graph));
  examine(changes);

  Snapshot(graph).save("trained.safetensors");
  Graph loaded;
  build(loaded);
  Snapshot::load("trained.safetensors").restore(loaded);
  std::filesystem::remove("trained.safetensors");
  examine(compare(before, Snapshot(loaded)));
}
