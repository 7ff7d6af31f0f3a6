#include <lacuna/compute/simd.h>
#include <lacuna/core/memory_limit.h>
#include <lacuna/core/text.h>
#include <lacuna/graph/graph.h>

#include <fmt/core.h>

#include <limits>

namespace lacuna {

Graph& Node::graph() const {
  if (graph_ == nullptr) throw InputError("this node is empty: it was not made by a Graph");
  return *graph_;
}

Node::Kind Node::kind() const { return graph().definition(id_).kind; }
Shape Node::shape() const { return graph().definition(id_).shape; }
const std::string& Node::name() const { return graph().definition(id_).name; }
std::string Node::describe() const { return quote(name()) + " " + shape().describe(); }

Parameter& Node::parameter() const {
  if (kind() != Kind::parameter) throw InputError(describe() + " is not a parameter");
  return *graph().definition(id_).parameter;
}

Node Node::named(std::string name) const {
  if (kind() == Kind::parameter)
    throw InputError(describe() + " is a parameter, and keeps its name");
  graph().nodes_[id_].name = std::move(name);
  return *this;
}

Node Graph::append(Node::Kind kind, std::string name, Shape shape) {
  constexpr Index kLongestSide = std::numeric_limits<Id>::max();
  if (shape.rows < 1 || shape.cols < 1 || shape.rows > kLongestSide || shape.cols > kLongestSide) {
    throw InputError(fmt::format("{} cannot have the shape {}; a side must be from 1 to {}",
                                 quote(name), shape.describe(), with_commas(kLongestSide)));
  }
  nodes_.push_back({.kind = kind, .name = std::move(name), .shape = shape});
  return {*this, size() - 1};
}

Node Graph::input(std::string name, Index cols) {
  const Node node = append(Node::Kind::dense_input, std::move(name), Shape::per_row(cols));
  feature_inputs_.push_back(node.id());
  return node;
}

Node Graph::sparse_input(std::string name, Index cols) {
  const Node node = append(Node::Kind::sparse_input, std::move(name), Shape::per_row(cols));
  feature_inputs_.push_back(node.id());
  return node;
}

Node Graph::labels(std::string name, Index tasks) {
  const Node node = append(Node::Kind::labels, std::move(name), Shape::per_row(tasks));
  label_inputs_.push_back(node.id());
  return node;
}

Node Graph::constant(Matrix values) {
  const Node node = append(Node::Kind::constant,
                           values.size() == 1 ? fmt::format("{}", values(0, 0)) : "constant",
                           {values.rows(), values.cols()});
  nodes_.back().constant = std::move(values);
  return node;
}

Node Graph::parameter(std::string name, Matrix values) {
  if (find_parameter(name)) {
    throw InputError(fmt::format(
        "there is already a parameter called {}; to share it, use its node again", quote(name)));
  }
  const Node node = append(Node::Kind::parameter, name, {values.rows(), values.cols()});
  nodes_.back().parameter = std::make_unique<Parameter>(std::move(name), std::move(values));
  parameters_.push_back(nodes_.back().parameter.get());
  return node;
}

Node Graph::parameter(const std::string& name, Index rows, Index cols, double bound) {
  double values_in_graph = static_cast<double>(rows) * static_cast<double>(cols);
  for (const Parameter* other : parameters_) {
    values_in_graph += static_cast<double>(other->values().size());
  }
  require_memory(values_in_graph * sizeof(float),
                 fmt::format("with {} of shape [{}, {}], the model", quote(name), rows, cols),
                 "use narrower layers or fewer features");
  Matrix values(rows, cols);
  const Isa isa = best_isa();
  const Random stream = random_.fork("weights").fork(name);
  const auto width = static_cast<float>(2 * bound);
  for (Index r = 0; r < rows && bound > 0; ++r) {
    simd::for_each(isa, cols, [row = values.row(r), draws = stream.fork(r), width](Index c) {
      row[c] = (draws.uniform(static_cast<std::uint32_t>(c)) - 0.5F) * width;
    });
  }
  return parameter(name, std::move(values));
}

Node Graph::add_op(std::function<std::unique_ptr<Op>()> copy_op, const std::vector<Node>& inputs,
                   Shape shape) {
  std::vector<int> ids;
  for (const Node& input : inputs) {
    definition(input);
    ids.push_back(input.id());
  }
  std::unique_ptr<Op> op = copy_op();
  const Node node = append(Node::Kind::op, op->describe(), shape);
  nodes_.back().inputs = std::move(ids);
  nodes_.back().op = std::move(op);
  nodes_.back().copy_op = std::move(copy_op);
  return node;
}

const Graph::Definition& Graph::definition(Node node) const {
  if (&node.graph() != this) throw InputError(node.describe() + " belongs to another graph");
  return nodes_[node.id()];
}

Node Graph::find_parameter(std::string_view name) {
  for (int id = 0; id < size(); ++id) {
    if (nodes_[id].parameter && nodes_[id].name == name) return {*this, id};
  }
  return {};
}

void Graph::minimize(const std::vector<Node>& losses) {
  require_dense("minimize", losses);
  objectives_.clear();
  for (const Node& loss : losses) {
    definition(loss);
    objectives_.push_back(loss.id());
  }
  assign_units();
}

void Graph::assign_units() {
  std::vector<Grain> grains(nodes_.size());
  std::vector<bool> reached(nodes_.size());
  for (const int id : objectives_) reached[id] = true;
  for (int id = size() - 1; id >= 0; --id) {
    const Definition& node = nodes_[id];
    for (int i = 0; reached[id] && i < std::ssize(node.inputs); ++i) {
      if (!node.op->is_differentiable(i)) continue;
      const int input = node.inputs[i];
      const Grain grain = node.op->grain(i, grains[id]);
      reached[input] = true;
      grains[input].by_row |= grain.by_row;
      grains[input].by_col |= grain.by_col;
    }
    if (!node.parameter) continue;
    const bool by_row = grains[id].by_row && node.shape.rows > 1;
    const bool by_col = grains[id].by_col && node.shape.cols > 1;
    if (by_col) {
      node.parameter->set_units(by_row ? Units::cells : Units::columns);
    } else {
      node.parameter->set_units(grains[id].by_row ? Units::rows : Units::tensor);
    }
  }
}

void fail_shapes(std::string_view op, std::string_view problem, const std::vector<Node>& nodes) {
  std::vector<std::string> described;
  described.reserve(nodes.size());
  for (const Node& node : nodes) described.push_back(node.describe());
  throw InputError(fmt::format("{}: {}; got {}", op, problem, list_in_words(described)));
}

void require_dense(std::string_view op, const std::vector<Node>& nodes) {
  for (const Node& node : nodes) {
    if (node.kind() == Node::Kind::sparse_input) {
      fail_shapes(op, "a sparse input must go through linear first", {node});
    }
    if (node.kind() == Node::Kind::labels) {
      fail_shapes(op, "labels with gaps can only go to a head or its loss", {node});
    }
  }
}

}  // namespace lacuna
