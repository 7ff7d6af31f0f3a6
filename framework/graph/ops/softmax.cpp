#include <lacuna/compute/kernels.h>
#include <lacuna/compute/math.h>
#include <lacuna/graph/onnx/translation.h>
#include <lacuna/graph/ops/loops.h>
#include <lacuna/graph/ops/softmax.h>

namespace lacuna {
namespace {

class Softmax final : public Op, public OnnxOp {
 public:
  std::string describe() const override { return "softmax"; }
  bool gives_probabilities() const override { return true; }
  Grain grain(int, Grain output) const override { return {.by_row = output.by_row}; }
  void route(const RouteContext& context) override {
    context.presence(0).add_rows_of(context.output());
  }

  void forward(const ForwardContext& context) override {
    const ConstMatrixView x = context.input(0);
    const MatrixView y = context.output();
    for_each_row(context.executor(), x.rows, 4 * x.cols, [&](Index row, Worker& worker) {
      softmax_row(worker, x.row(row), y.row(row), x.cols);
    });
  }

  // dx = y (dy - dy · y)
  void backward(const BackwardContext& context) override {
    const ConstMatrixView output = context.output();
    const ConstMatrixView gradient = context.output_gradient();
    give_row_by_row(context, 0, [&](Index row, float* dx, Worker& worker) {
      const float* y = output.row(row);
      const float* dy = gradient.row(row);
      const float expected = worker.kernels().dot(dy, y, output.cols);
      simd::for_each(worker.isa(), output.cols,
                     [=](Index i) { dx[i] = y[i] * (dy[i] - expected); });
    });
  }

  OnnxTensor to_onnx(const OnnxContext& context) const override {
    return context.onnx().op("Softmax", {context.input(0)});
  }
};

}  // namespace

float softmax_row(const Worker& worker, const float* logits, float* result, Index size) {
  const float peak = *std::max_element(logits, logits + size);
  simd::for_each(worker.isa(), size, [=](Index i) { result[i] = simd::exp(logits[i] - peak); });
  const float total = worker.kernels().sum(result, size);
  scale_into(worker.isa(), result, result, 1 / total, size, false);
  return peak + simd::log(total);
}

Node softmax(Node x) {
  require_dense("softmax", {x});
  return x.graph().add(Softmax(), {x}, x.shape());
}

}  // namespace lacuna
