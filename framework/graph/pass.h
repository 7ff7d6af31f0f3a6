#pragma once

#include <lacuna/data/dataset.h>
#include <lacuna/data/label_counts.h>
#include <lacuna/graph/graph.h>

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace lacuna {

struct NodeState;

/// Places a batch within a longer training run.
struct BatchContext {
  /// Decides dropout. By default, the number of earlier calls to `forward`.
  std::optional<Index> step;
  Reduction reduction = Reduction::rows;
  /// When the batch is one part of a larger one: the counts of the whole, which replace
  /// `reduction`, and each row's place in the whole.
  const LabelCounts* counts = nullptr;
  std::span<const Index> places;
};

/// Runs a Graph on one batch after another, and owns the activations and gradients. Once its
/// buffers have grown to fit, it allocates nothing. One thread uses it at a time.
///
///     pass.feed(batch);
///     const double loss = pass.forward();
///     optimizer.step(pass.backward());
class Pass {
 public:
  /// Both must outlive the pass. Nodes may still be added to the graph.
  Pass(const Graph& graph, Executor& executor);
  Pass(Pass&&) noexcept;
  Pass& operator=(Pass&&) noexcept;
  ~Pass();

  /// Feeds the graph's feature inputs and labels, in the order in which they were added. The batch
  /// is borrowed until its gradients have been used. Without labels it serves for prediction.
  void feed(const Dataset& batch);
  void feed(Dataset&&) = delete;
  /// Feeds one input with a copy. It stays until it is fed again.
  void feed(Node input, ConstMatrixView values);
  void feed(Node input, Features features);
  void feed(Node input, Labels labels);

  /// Finds out from the masks which gradients will be present, computes only what the present
  /// losses read, with dropout on, and returns the objective.
  double forward(const BatchContext& context = {});

  /// The gradient of the objective for each of the graph's parameters, in their order. They are
  /// valid until the next call on this pass.
  std::span<Gradient> backward();
  /// The same for one of the minimised nodes alone.
  std::span<Gradient> backward(Node loss);

  /// Computes a node from the present weights with dropout off, as for prediction.
  ConstMatrixView evaluate(Node node);
  /// A node's value in the last `forward` or `evaluate`. One that was skipped is computed now.
  ConstMatrixView value(Node node);
  /// Whether the last `forward` or `evaluate` ran this op.
  bool was_computed(Node node) const;

  /// After `backward`, the gradient with respect to any node, even one added since. A reshape that
  /// no loss reads has its input's gradient, reshaped. For any other node off the path to a loss it
  /// is absent, and `absence().explain()` says what to ask for instead.
  Gradient gradient(Node node);
  /// After `forward`, the cells of a node on which a present loss depends.
  const Presence& presence(Node node) const;
  /// After `forward` or `evaluate`, what was fed to a labels input.
  const ObservedLabels& labels(Node input) const;

 private:
  friend const PassState& routed_state(const Pass& pass);
  enum class Stage { fed, evaluated, forward, backward };

  NodeState& state_of(Node node) const;
  void adopt_new_nodes() const;
  void begin(bool training);
  void normalize_labels(const BatchContext& context);
  void route(std::span<const int> losses);
  void compute_needed();
  std::span<Gradient> propagate(std::span<const int> losses);

  std::unique_ptr<PassState> state_;
  Stage stage_ = Stage::fed;
  bool routed_for_all_ = false;
  Index forward_calls_ = 0;
  std::vector<Gradient> gradients_;
  std::vector<const Labels*> fed_labels_;
  std::vector<Index> all_rows_;
  std::array<LabelCounts, 3> own_counts_{
      LabelCounts(Reduction::rows), LabelCounts(Reduction::labels), LabelCounts(Reduction::tasks)};
};

}  // namespace lacuna
