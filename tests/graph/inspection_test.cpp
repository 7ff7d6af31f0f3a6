#include <lacuna/graph/dot.h>
#include <lacuna/graph/flat_gradient.h>
#include <lacuna/graph/ops.h>
#include <lacuna/graph/snapshot.h>

#include "support/errors.h"
#include "support/files.h"
#include "support/gradient_check.h"
#include "support/process.h"

#include <set>

namespace lacuna::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// Two heads on a trunk, after a batch that has a label for the last task of one.
class Inspection : public testing::Test {
 public:
  Inspection() {
    graph.minimize({squared_error(matmul(trunk, seen), some), squared_error(idle, none)});
    pass.feed(x, random_values(1, 3, 1));
    pass.feed(some, Labels::from_dense(Matrix{{kNotANumber, kNotANumber, 1}}));
    pass.feed(none, Labels::from_dense(Matrix{{kNotANumber}}));
    pass.forward();
    gradients = pass.backward();
  }

  Graph graph;
  Executor executor{1};
  Pass pass{graph, executor};
  Node x = graph.input("x", 3);
  Node some = graph.labels("some", 3);
  Node none = graph.labels("none", 1);
  Node weight = graph.parameter("weight", 3, 2, 1.0);
  Node trunk = matmul(x, weight).named("trunk");
  Node seen = graph.parameter("seen", 2, 3, 1.0);
  Node idle = matmul(trunk, graph.parameter("unseen", 2, 1, 1.0)).named("idle");
  Node unused = graph.parameter("unused", 1, 2, 1.0);
  std::span<Gradient> gradients;
};

TEST_F(Inspection, ALateReshapeHasTheReshapedGradient) {
  gradients[0].scale_by(0.5F);
  const Matrix whole = gradients[0].to_matrix();
  EXPECT_TRUE(cells_match(pass.gradient(reshape(reshape(weight, 1), 1, 6)).to_matrix(),
                          {whole.data(), 1, 6}, 0));

  const Gradient part = pass.gradient(reshape(seen, 3, 2));
  EXPECT_TRUE(
      cells_match(part.to_matrix(-1),
                  Matrix{{-1, -1}, {gradients[1].at(0, 2), -1}, {-1, gradients[1].at(1, 2)}}, 0));
  EXPECT_EQ(part.reason(), Reason::no_label);
  EXPECT_EQ(pass.gradient(reshape(graph.find_parameter("unseen"), 2)).reason(), Reason::no_label);
}

TEST_F(Inspection, ANodeOffThePathSaysWhatToAskFor) {
  const auto explanation = [&](Node node) { return pass.gradient(node).absence().explain(); };
  EXPECT_THAT(explanation(square(weight * 2).named("doubled")),
              AllOf(HasSubstr("'doubled' is absent: no path to a loss"),
                    HasSubstr("Ask instead for 'weight' [3, 2],")));
  EXPECT_THAT(explanation(reshape(sigmoid(trunk), 1)), HasSubstr("for 'trunk' [batch, 2],"));
  EXPECT_THAT(explanation(reshape(unused, 1).named("tall")),
              AllOf(HasSubstr("'tall'"), HasSubstr("use it in a loss")));
  EXPECT_THAT(explanation(unused), HasSubstr("use it in a loss"));
  EXPECT_THAT(explanation(x), HasSubstr("make it with Graph::parameter"));
}

TEST_F(Inspection, TheFlatGradientMarksWhatIsAbsent) {
  const FlatGradient flat = flatten(graph.parameters(), gradients);
  std::string marks;
  for (const auto& [parameter, first, size, absent] : flat.stretches) {
    EXPECT_EQ(first, std::ssize(marks));
    marks.append(size, !absent ? parameter.front() : (absent == Reason::no_label ? '-' : '.'));
  }
  EXPECT_EQ(marks, "wwwwww--s--s--..");
  EXPECT_EQ(flat.values[3], gradients[0].at(1, 1));
  EXPECT_EQ(flat.values[11], gradients[1].at(1, 2));
  EXPECT_TRUE(std::isnan(flat.values[6]) && std::isnan(flat.values.back()));
  EXPECT_THAT([&] { flatten(graph.parameters(), gradients.first(1)); },
              throws_with("4 parameters"));
  EXPECT_THAT([&] { flatten(graph.parameters().first(1), gradients.subspan(1, 1)); },
              throws_with("'weight' is [3, 2]", "[2, 3]"));
}

TEST_F(Inspection, SnapshotsSayWhatMovedAlsoAfterSaveAndLoad) {
  const TempDir folder;
  fill(weight.parameter().values(), 1);
  Snapshot(graph).save(folder / "before");
  weight.parameter().values()(1, 0) = 4;
  weight.parameter().values()(2, 1) = -3;
  seen.parameter().frozen = true;
  Snapshot(graph).save(folder / "after");

  const Snapshot before = Snapshot::load(folder / "before");
  const Comparison changes = compare(before, Snapshot::load(folder / "after"));
  EXPECT_TRUE(cells_match(changes["weight"].change, Matrix{{0, 0}, {3, 0}, {0, -4}}, 0));
  EXPECT_EQ(changes["weight"].norm, 5);
  EXPECT_EQ(changes.describe(),
            "'weight': 2 of 6 values moved, by up to 4\n"
            "'seen' did not move: frozen\n"
            "'unseen' did not move: its gradient was absent in every step, or too small to change "
            "it\n"
            "'unused' did not move: no path to a loss\n");
  EXPECT_THAT([&] { changes["wieght"]; }, throws_with("did you mean 'weight'"));

  before.restore(graph);
  EXPECT_EQ(compare(before, Snapshot(graph))["weight"].moved, 0);
}

TEST_F(Inspection, ASnapshotOfAnotherGraphIsRefusedWhole) {
  const Snapshot snapshot(graph);
  Graph other;
  const Node same = other.parameter("weight", Matrix(3, 2));
  EXPECT_THAT([&] { snapshot.restore(other); }, throws_with("4 parameters, not 1"));
  other.parameter("seen", Matrix(3, 2));
  EXPECT_THAT([&] { snapshot.restore(other); }, throws_with("'seen' is [3, 2]", "[2, 3]"));
  EXPECT_TRUE(cells_match(same.parameter().values(), Matrix(3, 2), 0));
  const TempDir folder;
  EXPECT_THAT([&] { Snapshot::load(folder.write("junk", "no tensors here")); },
              throws_with("junk"));
}

std::set<std::string> absent_arrows(const Diagram& diagram) {
  const auto name = [&](int box) {
    const bool is_gradient = diagram.boxes[box].kind == Diagram::Box::Kind::gradient;
    return (is_gradient ? "d " : "") + diagram.boxes[box].name;
  };
  std::set<std::string> arrows;
  for (const Diagram::Arrow& arrow : diagram.arrows) {
    if (arrow.absent) arrows.insert(name(arrow.from) + " > " + name(arrow.to));
  }
  return arrows;
}

TEST_F(Inspection, TheDiagramIsConnectedAndMarksWhatTheMaskLeavesOut) {
  const Diagram diagram = diagram_of(pass, "adam");
  std::set<int> joined{0};
  for (std::size_t round = 0; round < diagram.boxes.size(); ++round) {
    for (const Diagram::Arrow& arrow : diagram.arrows) {
      if (joined.contains(arrow.from) || joined.contains(arrow.to)) {
        joined.insert({arrow.from, arrow.to});
      }
    }
  }
  EXPECT_EQ(joined.size(), diagram.boxes.size());

  const std::set<std::string> absent = absent_arrows(diagram);
  EXPECT_THAT(absent, testing::IsSupersetOf({"trunk > idle", "d idle > d trunk", "d unseen > adam",
                                             "adam > unseen", "adam > unused"}));
  for (const char* present : {"x > trunk", "d trunk > d weight", "adam > seen"}) {
    EXPECT_FALSE(absent.contains(present)) << present;
  }
  EXPECT_EQ(absent_arrows(diagram_of(graph, {"adam", std::vector<std::string>{"some"}})), absent);
  EXPECT_THAT(absent_arrows(diagram_of(graph, {"adam"})),
              testing::ElementsAre("adam > unused", "d unused > adam"));
  EXPECT_THAT(to_dot(pass), AllOf(HasSubstr(R"(gradient of unseen\nabsent: no label)"),
                                  HasSubstr(R"(gradient of seen\n[2, 3]\npartly absent)")));
  EXPECT_THAT(([&] {
                diagram_of(graph, {"adam", std::vector<std::string>{"somr"}});
              }),
              throws_with("did you mean 'some'"));
}

TEST_F(Inspection, GraphvizRendersAnyNameAsText) {
  if (Process({"sh", "-c", "dot -V"}).wait().exit_code != 0)
    GTEST_SKIP() << "Graphviz is not installed";
  trunk.named(R"(a"]; b -> c \N &lt; <i>\)");
  idle.named("two\nlines \xff" + std::string(20000, 'x'));
  const TempDir folder;
  const std::string path = folder.write("graph.dot", to_dot(pass));
  const Outcome rendering = Process({"dot", "-Tsvg", "-O", path}).wait();
  ASSERT_THAT(rendering, exits_with(0));
  EXPECT_EQ(rendering.err, "");
  EXPECT_THAT(contents_of(path + ".svg"),
              AllOf(HasSubstr(R"(>a&quot;]; b &#45;&gt; c \N &amp;lt; &lt;i&gt;\</text>)"),
                    HasSubstr("stroke-dasharray")));
}

}  // namespace
}  // namespace lacuna::test
