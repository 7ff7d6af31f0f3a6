#include <lacuna/core/text.h>
#include <lacuna/graph/diagram.h>
#include <lacuna/graph/pass.h>
#include <lacuna/graph/pass_state.h>
#include <lacuna/graph/reachability.h>

#include <algorithm>
#include <array>

namespace lacuna {
namespace {

// What one batch does at a node.
struct NodeFate {
  std::optional<Reason> absent;  // its gradient
  bool partly_absent = false;
  bool is_empty = false;  // it has a row for each label, and there is none
  std::vector<bool> skipped_inputs;

  bool skips(int input) const { return !skipped_inputs.empty() && skipped_inputs[input]; }
};

class DiagramBuilder {
 public:
  DiagramBuilder(const Graph& graph, std::vector<NodeFate> fates)
      : graph_(&graph), fates_(std::move(fates)), always_absent_(find_absences(graph)) {}

  Diagram build(const std::string& optimizer) && {
    add_forward();
    const int objective = add_box({Box::Kind::objective, "objective"});
    add_gradients();
    for (const int id : graph_->objectives()) {
      add_arrow(Arrow::Kind::value, id, objective, fates_[id].is_empty);
      if (gradient_boxes_[id] < 0) continue;
      add_arrow(Arrow::Kind::seed, objective, gradient_boxes_[id], is_absent(id));
    }
    const int stepper = add_box({Box::Kind::optimizer, optimizer});
    for (int id = 0; id < graph_->size(); ++id) {
      if (!graph_->definition(id).parameter) continue;
      add_arrow(Arrow::Kind::gradient, gradient_boxes_[id], stepper, is_absent(id));
      add_arrow(Arrow::Kind::update, stepper, id, is_absent(id));
    }
    return std::move(diagram_);
  }

 private:
  using Box = Diagram::Box;
  using Arrow = Diagram::Arrow;

  bool is_absent(int id) const { return fates_[id].absent.has_value(); }

  int add_box(Box box) {
    diagram_.boxes.push_back(std::move(box));
    return static_cast<int>(diagram_.boxes.size()) - 1;
  }
  void add_arrow(Arrow::Kind kind, int from, int to, bool absent) {
    diagram_.arrows.push_back({kind, from, to, absent});
  }

  std::vector<bool> find_needed() const {
    std::vector<bool> needed(graph_->size());
    for (const int id : graph_->objectives()) needed[id] = true;
    for (int id = graph_->size() - 1; id >= 0; --id) {
      if (fates_[id].is_empty) needed[id] = false;
      const std::vector<int>& inputs = graph_->definition(id).inputs;
      for (int i = 0; needed[id] && i < std::ssize(inputs); ++i) {
        if (!fates_[id].skips(i)) needed[inputs[i]] = true;
      }
    }
    return needed;
  }

  void add_forward() {
    // In the order of Node::Kind.
    constexpr std::array kKinds{Box::Kind::input,    Box::Kind::input,     Box::Kind::labels,
                                Box::Kind::constant, Box::Kind::parameter, Box::Kind::op};
    const std::vector<bool> needed = find_needed();
    for (int id = 0; id < graph_->size(); ++id) {
      const Graph::Definition& node = graph_->definition(id);
      Box box{kKinds.at(static_cast<std::size_t>(node.kind)), node.name, node.shape.describe(), id};
      if (node.kind == Node::Kind::sparse_input) box.detail = "sparse " + box.detail;
      if (node.op && node.op->describe() != node.name) {
        box.detail = node.op->describe() + " " + box.detail;
      }
      // A node that no loss ever reads, such as a prediction, is not this batch's doing.
      const bool left_out = node.op && !needed[id] && always_absent_[id] != Reason::no_path;
      if (left_out)
        box.absent = fates_[id].absent == Reason::no_path ? Reason::no_path : Reason::no_label;
      add_box(std::move(box));
      for (int i = 0; i < std::ssize(node.inputs); ++i) {
        add_arrow(Arrow::Kind::value, node.inputs[i], id, left_out || fates_[id].skips(i));
      }
    }
  }

  // Every parameter has a gradient box, and so has each node through which a gradient can flow.
  void add_gradients() {
    gradient_boxes_.assign(graph_->size(), -1);
    for (int id = 0; id < graph_->size(); ++id) {
      const Graph::Definition& node = graph_->definition(id);
      if (always_absent_[id] && !node.parameter) continue;
      gradient_boxes_[id] = add_box({Box::Kind::gradient, node.name, node.shape.describe(), id,
                                     fates_[id].absent, fates_[id].partly_absent});
      for (int i = 0; i < std::ssize(node.inputs); ++i) {
        const int input = node.inputs[i];
        if (gradient_boxes_[input] < 0 || !node.op->is_differentiable(i)) continue;
        add_arrow(Arrow::Kind::gradient, gradient_boxes_[id], gradient_boxes_[input],
                  is_absent(id) || is_absent(input) || fates_[id].skips(i));
      }
    }
  }

  const Graph* graph_;
  std::vector<NodeFate> fates_;
  std::vector<std::optional<Reason>> always_absent_;
  std::vector<int> gradient_boxes_;
  Diagram diagram_;
};

std::vector<int> unlabelled_inputs(const Graph& graph, const std::vector<std::string>& labelled) {
  std::vector<std::string> names;
  std::vector<int> unlabelled;
  for (const int id : graph.label_inputs()) {
    names.push_back(graph.definition(id).name);
    if (std::ranges::count(labelled, names.back()) == 0) unlabelled.push_back(id);
  }
  for (const std::string& name : labelled) {
    if (std::ranges::count(names, name) > 0) continue;
    throw InputError("there are no labels called " + quote(name) + "; " + suggest(name, names));
  }
  return unlabelled;
}

}  // namespace

Diagram diagram_of(const Graph& graph, const DiagramOptions& options) {
  const std::vector<int> unlabelled =
      options.labelled ? unlabelled_inputs(graph, *options.labelled) : std::vector<int>();
  std::vector<NodeFate> fates;
  for (const std::optional<Reason> absent : find_absences(graph, unlabelled)) {
    const int labels = graph.definition(static_cast<int>(fates.size())).shape.labels;
    fates.push_back({.absent = absent, .is_empty = std::ranges::count(unlabelled, labels) > 0});
  }
  return DiagramBuilder(graph, std::move(fates)).build(options.optimizer);
}

Diagram diagram_of(const Pass& pass, const std::string& optimizer) {
  const PassState& state = routed_state(pass);
  std::vector<NodeFate> fates;
  for (const NodeState& node : state.nodes) {
    Index cells = 0;
    node.presence.for_each_run([&](Index, Index, Index count) { cells += count; });
    const bool present = node.takes_gradient();
    fates.push_back({present ? std::nullopt : std::optional(node.reason()),
                     present && cells < node.rows * node.cols(), node.rows == 0,
                     node.skipped_inputs});
  }
  return DiagramBuilder(*state.graph, std::move(fates)).build(optimizer);
}

}  // namespace lacuna
