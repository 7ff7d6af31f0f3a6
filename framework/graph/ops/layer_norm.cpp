#include <lacuna/compute/kernels.h>
#include <lacuna/graph/onnx/translation.h>
#include <lacuna/graph/ops/layer_norm.h>
#include <lacuna/graph/ops/loops.h>

#include <fmt/core.h>

#include <cmath>

namespace lacuna {
namespace {

class LayerNorm final : public Op, public OnnxOp {
 public:
  explicit LayerNorm(float epsilon) : epsilon_(epsilon) {}

  std::string describe() const override { return "layer norm"; }
  Grain grain(int input, Grain output) const override {
    return {input == kX && output.by_row, input != kX && output.by_col};
  }
  void route(const RouteContext& context) override {
    context.presence(kX).add_rows_of(context.output());
    context.presence(kGain).add_columns_of(context.output());
    context.presence(kBias).add_columns_of(context.output());
  }

  void forward(const ForwardContext& context) override {
    const ConstMatrixView input = context.input(kX);
    const MatrixView output = context.output();
    const float* gain = context.input(kGain).data;
    const float* bias = context.input(kBias).data;
    const Index cols = input.cols;
    const auto count = static_cast<float>(cols);
    normalized_.resize(input.rows, cols);
    scales_.resize(input.rows);
    for_each_row(context.executor(), input.rows, 2 * cols, [&](Index row, Worker& worker) {
      const float* x = input.row(row);
      float* z = normalized_.row(row);
      const float centre = worker.kernels().sum(x, cols) / count;
      simd::for_each(worker.isa(), cols, [=](Index i) { z[i] = x[i] - centre; });
      const float scale = 1 / std::sqrt(worker.kernels().dot(z, z, cols) / count + epsilon_);
      scales_[row] = scale;
      simd::for_each(worker.isa(), cols, [=, y = output.row(row)](Index i) {
        z[i] *= scale;
        y[i] = z[i] * gain[i] + bias[i];
      });
    });
  }

  // With g = dy gain and z the normalised row, dx = (g - mean(g) - z mean(g z)) scale.
  void backward(const BackwardContext& context) override {
    Executor& executor = context.executor();
    const ConstMatrixView dy = context.output_gradient();
    const float* gain = context.input(kGain).data;
    const auto count = static_cast<float>(dy.cols);
    give_row_by_row(context, kX, [&](Index row, float* dx, Worker& worker) {
      const float* z = normalized_.row(row);
      simd::for_each(worker.isa(), dy.cols,
                     [=, from = dy.row(row)](Index i) { dx[i] = chain(from[i], gain[i]); });
      const float shift = worker.kernels().sum(dx, dy.cols) / count;
      const float tilt = worker.kernels().dot(dx, z, dy.cols) / count;
      simd::for_each(worker.isa(), dy.cols, [=, scale = scales_[row]](Index i) {
        dx[i] = (dx[i] - shift - z[i] * tilt) * scale;
      });
    });
    if (context.wants(kGain)) {
      terms_.resize(dy.rows, dy.cols);
      map_cells(
          executor, {terms_, false}, [](float g, float z) { return chain(g, z); }, dy,
          normalized_.view());
      const GradientTarget target = context.gradient(kGain);
      sum_rows(executor, terms_, target.values.data, target.accumulate);
    }
    if (context.wants(kBias)) {
      const GradientTarget target = context.gradient(kBias);
      sum_rows(executor, dy, target.values.data, target.accumulate);
    }
  }

  OnnxTensor to_onnx(const OnnxContext& context) const override {
    return context.onnx().op(
        "LayerNormalization",
        {context.input(kX), context.weights(kGain, {}), context.weights(kBias, {})},
        {{"epsilon", epsilon_}});
  }

 private:
  static constexpr int kX = 0;
  static constexpr int kGain = 1;
  static constexpr int kBias = 2;

  float epsilon_;
  Matrix normalized_;
  std::vector<float> scales_;
  Matrix terms_;
};

}  // namespace

Node layer_norm(Node x, Node gain, Node bias, float epsilon) {
  require_dense("layer_norm", {x, gain, bias});
  if (gain.shape() != Shape{1, x.cols()} || bias.shape() != gain.shape()) {
    fail_shapes("layer_norm", "the gain and bias must be one row as wide as the input",
                {x, gain, bias});
  }
  if (!std::isfinite(epsilon) || epsilon <= 0) {
    throw InputError(fmt::format("layer_norm: epsilon must be above 0, not {}", epsilon));
  }
  return x.graph().add(LayerNorm(epsilon), {x, gain, bias}, x.shape());
}

Node layer_norm(const std::string& name, Node x, float epsilon) {
  const Node gain = x.graph().parameter(name + ".weight", Matrix(1, x.cols()));
  const Node bias = x.graph().parameter(name + ".bias", Matrix(1, x.cols()));
  fill(gain.parameter().values(), 1);
  gain.parameter().saved_shape = bias.parameter().saved_shape = {x.cols()};
  return layer_norm(x, gain, bias, epsilon).named(name);
}

}  // namespace lacuna
