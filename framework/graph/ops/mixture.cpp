#include <lacuna/compute/kernels.h>
#include <lacuna/graph/onnx/translation.h>
#include <lacuna/graph/ops/loops.h>
#include <lacuna/graph/ops/mixture.h>

namespace lacuna {
namespace {

// The inputs are the experts, then the gate.
class Mixture final : public Op, public OnnxOp {
 public:
  explicit Mixture(int experts) : gate_(experts), experts_(experts) {}

  std::string describe() const override { return "mixture"; }
  Grain grain(int input, Grain output) const override {
    return {output.by_row, input != gate_ && output.by_col};
  }
  void route(const RouteContext& context) override {
    for (int k = 0; k < gate_; ++k) context.presence(k).add(context.output());
    context.presence(gate_).add_rows_of(context.output());
  }

  void forward(const ForwardContext& context) override {
    for (int k = 0; k < gate_; ++k) experts_[k] = context.input(k);
    const ConstMatrixView gate = context.input(gate_);
    const MatrixView y = context.output();
    for_each_row(context.executor(), y.rows, gate_ * y.cols, [&](Index row, Worker& worker) {
      for (int k = 0; k < gate_; ++k) {
        scale_into(worker.isa(), y.row(row), experts_[k].row(row), gate(row, k), y.cols, k > 0);
      }
    });
  }

  void backward(const BackwardContext& context) override {
    const ConstMatrixView gate = context.input(gate_);
    const ConstMatrixView dy = context.output_gradient();
    for (int k = 0; k < gate_; ++k) {
      give_row_by_row(context, k, [&](Index row, float* result, Worker& worker) {
        scale_into(worker.isa(), result, dy.row(row), gate(row, k), dy.cols, false);
      });
    }
    const bool has_gaps = context.output_presence().splits_rows();
    give_row_by_row(context, gate_, [&](Index row, float* result, Worker& worker) {
      for (int k = 0; k < gate_; ++k) {
        result[k] = has_gaps ? dot_past_gaps(worker, dy.row(row), experts_[k].row(row), dy.cols)
                             : worker.kernels().dot(dy.row(row), experts_[k].row(row), dy.cols);
      }
    });
  }

  OnnxTensor to_onnx(const OnnxContext& context) const override {
    OnnxBuilder& onnx = context.onnx();
    std::vector<OnnxTensor> terms(gate_);
    for (int k = 0; k < gate_; ++k) {
      terms[k] = onnx.op("Mul", {context.input(k), onnx.take(context.input(gate_), {k})});
    }
    return onnx.op("Sum", terms);
  }

 private:
  static float dot_past_gaps(Worker& worker, const float* dy, const float* values, Index size) {
    float* terms = worker.scratch(1, 1, size).data;
    simd::for_each(worker.isa(), size, [=](Index i) { terms[i] = chain(dy[i], values[i]); });
    return worker.kernels().sum(terms, size);
  }

  int gate_;
  std::vector<ConstMatrixView> experts_;
};

}  // namespace

Node mixture(Node gate, const std::vector<Node>& experts) {
  std::vector<Node> inputs = experts;
  inputs.push_back(gate);
  require_dense("mixture", inputs);
  if (gate.cols() != std::ssize(experts)) {
    fail_shapes("mixture", "the gate must have a column for each expert", inputs);
  }
  const Shape shape = gate.shape().with_cols(experts.front().cols());
  for (const Node& expert : experts) {
    if (expert.shape() != shape) {
      fail_shapes("mixture", "the experts must have one shape, and the gate's rows", inputs);
    }
  }
  return gate.graph().add(Mixture(static_cast<int>(experts.size())), inputs, shape);
}

}  // namespace lacuna
