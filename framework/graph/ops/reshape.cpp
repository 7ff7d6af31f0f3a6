#include <lacuna/graph/onnx/translation.h>
#include <lacuna/graph/ops/loops.h>
#include <lacuna/graph/ops/reshape.h>

#include <fmt/core.h>

namespace lacuna {
namespace {

class Reshape final : public Op, public OnnxOp {
 public:
  Reshape(Index from_cols, Index to_cols) : from_cols_(from_cols), to_cols_(to_cols) {}

  std::string describe() const override { return "reshape"; }
  bool moves_values() const override { return true; }
  bool is_reshape() const override { return true; }

  void route(const RouteContext& context) override {
    context.presence(0).add_reshaped(context.output());
  }
  Grain grain(int, Grain output) const override {
    // Rows stay whole when they are cut up, and columns when rows are joined.
    return {output.by_row || (output.by_col && from_cols_ % to_cols_ != 0),
            output.by_col || (output.by_row && to_cols_ % from_cols_ != 0)};
  }

  void forward(const ForwardContext& context) override {
    const ConstMatrixView x = context.input(0);
    scale_into(context.executor(), {context.output().data, x.rows, x.cols}, x, 1, false);
  }

  void backward(const BackwardContext& context) override {
    const GradientTarget dx = context.gradient(0);
    scale_into(context.executor(), dx.values,
               {context.output_gradient().data, dx.values.rows, dx.values.cols}, 1, dx.accumulate);
  }

  OnnxTensor to_onnx(const OnnxContext& context) const override {
    return context.onnx().reshape(context.input(0), {-1, to_cols_});
  }

 private:
  Index from_cols_;
  Index to_cols_;
};

class Transpose final : public Op {
 public:
  std::string describe() const override { return "transpose"; }
  bool moves_values() const override { return true; }
  Grain grain(int, Grain output) const override { return {output.by_col, output.by_row}; }

  void route(const RouteContext& context) override {
    Presence& x = context.presence(0);
    if (context.output().is_full()) return x.add_all();
    context.output().for_each_cell([&](Index down, Index across) { x.add_cell(across, down); });
  }

  void forward(const ForwardContext& context) override {
    flip(context.executor(), context.input(0), {context.output(), false});
  }
  void backward(const BackwardContext& context) override {
    flip(context.executor(), context.output_gradient(), context.gradient(0));
  }

 private:
  static void flip(Executor& executor, ConstMatrixView source, GradientTarget target) {
    for_each_row(executor, source.cols, source.rows, [&](Index i, Worker&) {
      float* out = target.values.row(i);
      for (Index j = 0; j < source.rows; ++j) {
        out[j] = target.accumulate ? out[j] + source(j, i) : source(j, i);
      }
    });
  }
};

}  // namespace

Node reshape(Node x, Index cols) {
  require_dense("reshape", {x});
  Shape shape = x.shape();
  const Index values = shape.rows * shape.cols;
  if (cols < 1 || values % cols != 0) {
    fail_shapes("reshape", fmt::format("{} values do not make rows of {}", values, cols), {x});
  }
  if (cols == shape.cols) return x;
  shape.rows = values / cols;
  return x.graph().add(Reshape(x.cols(), cols), {x}, shape.with_cols(cols));
}

Node reshape(Node x, Index rows, Index cols) {
  if (!x.shape().is_fixed()) {
    fail_shapes("reshape", "the rows follow the batch, so give the columns alone", {x});
  }
  const Index values = x.shape().rows * x.cols();
  if (cols < 1 || values % cols != 0 || values / cols != rows) {
    fail_shapes("reshape", fmt::format("{} values do not make [{}, {}]", values, rows, cols), {x});
  }
  return reshape(x, cols);
}

Node transpose(Node x) {
  require_dense("transpose", {x});
  if (!x.shape().is_fixed()) {
    fail_shapes("transpose", "the batch cannot become columns; let matmul read it transposed", {x});
  }
  return x.graph().add(Transpose(), {x}, {x.cols(), x.shape().rows});
}

}  // namespace lacuna
