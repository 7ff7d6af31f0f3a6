#include <lacuna/compute/kernels.h>
#include <lacuna/core/text.h>
#include <lacuna/graph/ops/formula.h>
#include <lacuna/graph/ops/losses.h>
#include <lacuna/graph/ops/observed.h>
#include <lacuna/graph/ops/softmax.h>

#include <fmt/core.h>

#include <cmath>
#include <limits>

namespace lacuna {
namespace {

class SoftmaxCrossEntropy final : public Op {
 public:
  std::string describe() const override { return "softmax cross-entropy"; }
  bool is_differentiable(int input) const override { return input == 0; }
  Grain grain(int, Grain output) const override { return {.by_row = output.by_row}; }
  void route(const RouteContext& context) override {
    context.presence(0).add_rows_of(context.output());
  }

  void forward(const ForwardContext& context) override {
    const ConstMatrixView logits = context.input(0);
    const ConstMatrixView target = context.input(1);
    const MatrixView losses = context.output();
    const Index classes = logits.cols;
    slopes_.resize(logits.rows, classes);
    for_each_row(context.executor(), logits.rows, 4 * classes, [&](Index row, Worker& worker) {
      const float* z = logits.row(row);
      const float* y = target.row(row);
      float* slope = slopes_.row(row);
      const float log_total = softmax_row(worker, z, slope, classes);
      if (target.cols > 1) {
        float* terms = worker.scratch(0, 1, classes).data;
        simd::for_each(worker.isa(), classes,
                       [=, mass = worker.kernels().sum(y, classes)](Index i) {
                         terms[i] = chain(y[i], log_total - z[i]);
                         slope[i] = slope[i] * mass - y[i];
                       });
        losses(row, 0) = worker.kernels().sum(terms, classes);
      } else if (*y >= 0 && *y < static_cast<float>(classes) && *y == std::floor(*y)) {
        losses(row, 0) = log_total - z[static_cast<Index>(*y)];
        slope[static_cast<Index>(*y)] -= 1;
      } else if (context.is_present(row)) {
        throw InputError(fmt::format(
            "softmax_cross_entropy: a target is {}; give a class from 0 to {}, or mask it", *y,
            classes - 1));
      } else {
        losses(row, 0) = std::numeric_limits<float>::quiet_NaN();
      }
    });
  }

  void backward(const BackwardContext& context) override {
    const ConstMatrixView dy = context.output_gradient();
    give_row_by_row(context, 0, [&](Index row, float* result, Worker& worker) {
      scale_into(worker.isa(), result, slopes_.row(row), dy(row, 0), slopes_.cols(), false);
    });
  }

 private:
  Matrix slopes_;
};

// Applies a loss on dense targets to the outputs that have a label.
Node loss_on_labels(Node (*loss)(Node, Node), Node outputs, Node labels) {
  const bool by_label = outputs.shape().per == Shape::Per::label;
  return weigh(loss(by_label ? outputs : observed(outputs, labels), label_values(labels)), labels);
}

// One row of outputs may serve every row. Any other broadcast would hide a mistake, such as one
// column of targets for many tasks.
void require_same_shape(std::string_view op, Node outputs, Node target) {
  const Shape other_fit = target.kind() == Node::Kind::labels ? Shape::per_label(target.id(), 1)
                                                              : Shape{1, target.cols()};
  if (outputs.shape() != target.shape() && outputs.shape() != other_fit) {
    fail_shapes(op, "the outputs and the target must have one shape", {outputs, target});
  }
}

// The op whose probabilities make up all of a node's values, or null.
const Graph::Definition* source_of_probabilities(const Graph& graph, int id) {
  const Graph::Definition& node = graph.definition(id);
  if (node.op && node.op->gives_probabilities()) return &node;
  if (!node.op || !node.op->moves_values()) return nullptr;
  const Graph::Definition* source = nullptr;
  for (int i = 0; i < std::ssize(node.inputs); ++i) {
    if (!node.op->is_differentiable(i)) continue;
    source = source_of_probabilities(graph, node.inputs[i]);
    if (source == nullptr) break;
  }
  return source;
}

}  // namespace

void require_logits(std::string_view op, Node logits) {
  const Graph::Definition* source = source_of_probabilities(logits.graph(), logits.id());
  if (source == nullptr) return;
  throw InputError(fmt::format(
      "{} takes logits, but {} holds probabilities from {}; squashing them again would starve the "
      "model of gradient. Pass the value before the sigmoid or softmax to the loss, and keep the "
      "probabilities for prediction",
      op, logits.describe(), quote(source->op->describe())));
}

Node squared_error(Node prediction, Node target) {
  require_same_shape("squared_error", prediction, target);
  if (target.kind() == Node::Kind::labels) return loss_on_labels(squared_error, prediction, target);
  return formula(
      "squared error", prediction, target, [](float p, float y) { return (p - y) * (p - y); },
      [](float p, float y) { return 2 * (p - y); }, [](float p, float y) { return 2 * (y - p); });
}

Node binary_cross_entropy(Node logits, Node target) {
  require_logits("binary_cross_entropy", logits);
  require_same_shape("binary_cross_entropy", logits, target);
  if (target.kind() == Node::Kind::labels) {
    return loss_on_labels(binary_cross_entropy, logits, target);
  }
  return formula(
      "binary cross-entropy", logits, target,
      [](float z, float y) { return simd::max(z, 0) - y * z + simd::softplus(-std::abs(z)); },
      [](float z, float y) { return simd::sigmoid(z) - y; }, [](float z, float) { return -z; });
}

Node softmax_cross_entropy(Node logits, Node target) {
  constexpr std::string_view kOp = "softmax_cross_entropy";
  require_logits(kOp, logits);
  if (target.kind() == Node::Kind::labels) {
    return loss_on_labels(softmax_cross_entropy, logits, target);
  }
  require_dense(kOp, {logits, target});
  if (logits.cols() < 2 ||
      (target.shape() != logits.shape() && target.shape() != logits.shape().with_cols(1))) {
    fail_shapes(kOp, "each row needs two logits or more, and one class or as many probabilities",
                {logits, target});
  }
  return logits.graph().add(SoftmaxCrossEntropy(), {logits, target}, logits.shape().with_cols(1));
}

}  // namespace lacuna
