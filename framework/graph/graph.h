#pragma once

#include <lacuna/core/random.h>
#include <lacuna/graph/op.h>
#include <lacuna/graph/parameter.h>
#include <lacuna/graph/shape.h>

#include <deque>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace lacuna {

class Graph;

/// A handle to one node of a Graph.
class Node {
 public:
  enum class Kind { dense_input, sparse_input, labels, constant, parameter, op };

  Node() = default;
  Node(Graph& graph, int id) : graph_(&graph), id_(id) {}

  explicit operator bool() const { return graph_ != nullptr; }
  /// Throws InputError for an empty handle.
  Graph& graph() const;
  int id() const { return id_; }
  Kind kind() const;
  Shape shape() const;
  Index cols() const { return shape().cols; }
  const std::string& name() const;
  /// "'hidden' [batch, 64]", for messages.
  std::string describe() const;
  /// Throws InputError unless this is a parameter's node.
  Parameter& parameter() const;

  /// Renames the node, for messages and pictures.
  Node named(std::string name) const;

  bool operator==(const Node&) const = default;

 private:
  Graph* graph_ = nullptr;
  int id_ = -1;
};

/// A computation, defined once: inputs, parameters, ops, and the losses to minimise. It holds no
/// activations or gradients; a Pass runs it, and many Passes may read one Graph at once.
class Graph {
 public:
  struct Definition {
    Node::Kind kind;
    std::string name;
    Shape shape;
    std::vector<int> inputs;
    std::unique_ptr<Parameter> parameter;
    Matrix constant;
    std::unique_ptr<Op> op;  ///< Never run: Passes run copies.
    std::function<std::unique_ptr<Op>()> copy_op;
  };

  /// The seed decides initial weights and dropout.
  explicit Graph(std::uint64_t seed = 0) : random_(seed) {}
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;
  ~Graph() = default;

  /// Inputs with a row for each row of the batch. A sparse one can feed `linear` only.
  Node input(std::string name, Index cols);
  Node sparse_input(std::string name, Index cols);
  /// One head's labels, of which any may be missing.
  Node labels(std::string name, Index tasks);
  Node constant(Matrix values);

  /// A parameter with these initial values. Its name must be new.
  Node parameter(std::string name, Matrix values);
  /// A parameter drawn uniformly from [-bound, bound), by the graph's seed and its own name.
  Node parameter(const std::string& name, Index rows, Index cols, double bound);

  /// Adds an op with an output of the given shape. Check the inputs' shapes first.
  template <std::derived_from<Op> SomeOp>
  Node add(SomeOp op, const std::vector<Node>& inputs, Shape shape) {
    return add_op([op = std::move(op)] { return std::make_unique<SomeOp>(op); }, inputs, shape);
  }

  /// Sets the objective to the sum of all values of these nodes, and gives each parameter the units
  /// in which its gradient can be absent. Call it before making an Optimizer.
  void minimize(const std::vector<Node>& losses);
  void minimize(Node loss) { minimize(std::vector{loss}); }

  int size() const { return static_cast<int>(nodes_.size()); }
  const Definition& definition(int id) const { return nodes_.at(id); }
  /// Throws InputError for a node of another graph.
  const Definition& definition(Node node) const;
  std::span<const int> objectives() const { return objectives_; }
  /// These three are in the order in which they were added.
  std::span<Parameter* const> parameters() const { return parameters_; }
  std::span<const int> feature_inputs() const { return feature_inputs_; }
  std::span<const int> label_inputs() const { return label_inputs_; }
  /// The parameter's node of that name, or an empty handle.
  Node find_parameter(std::string_view name);
  Random random() const { return random_; }

 private:
  friend class Node;
  Node append(Node::Kind kind, std::string name, Shape shape);
  Node add_op(std::function<std::unique_ptr<Op>()> copy_op, const std::vector<Node>& inputs,
              Shape shape);
  void assign_units();

  Random random_;
  std::deque<Definition> nodes_;
  std::vector<int> objectives_;
  std::vector<Parameter*> parameters_;
  std::vector<int> feature_inputs_;
  std::vector<int> label_inputs_;
};

/// Throws InputError as "{op}: {problem}; got 'a' [batch, 4] and 'b' [5, 2]".
[[noreturn]] void fail_shapes(std::string_view op, std::string_view problem,
                              const std::vector<Node>& nodes);

/// Refuses sparse inputs and labels, for an op that works on dense values.
void require_dense(std::string_view op, const std::vector<Node>& nodes);

}  // namespace lacuna
