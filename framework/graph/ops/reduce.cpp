#include <lacuna/graph/ops/broadcast.h>
#include <lacuna/graph/ops/loops.h>
#include <lacuna/graph/ops/reduce.h>

namespace lacuna {
namespace {

// A sum is a broadcast run backwards.
class Reduce final : public Op {
 public:
  Reduce(Shape input, Shape output, Over over, bool average)
      : broadcast_(output, input), over_(over), average_(average) {}

  std::string describe() const override {
    const char* axis = over_ == Over::rows ? " over rows" : " over columns";
    return std::string(average_ ? "mean" : "sum") + (over_ == Over::all ? "" : axis);
  }

  void route(const RouteContext& context) override {
    if (over_ == Over::columns) {
      context.presence(0).add_rows_of(context.output());
    } else {
      context.presence(0).add_columns_of(context.output());
    }
  }
  Grain grain(int, Grain output) const override { return broadcast_.grain(output); }

  void forward(const ForwardContext& context) override {
    const ConstMatrixView x = context.input(0);
    const MatrixView y = context.output();
    if (x.rows == 0) return fill(y, 0);
    broadcast_.fold(context.executor(), x, {y, false});
    if (average_) scale_into(context.executor(), y, y, factor(x, y), false);
  }

  void backward(const BackwardContext& context) override {
    if (!context.wants(0)) return;
    const ConstMatrixView dy = context.output_gradient();
    const GradientTarget dx = context.gradient(0);
    scale_into(context.executor(), dx.values, broadcast_.expand(dy, dx.values.rows, dx.values.cols),
               factor(dx.values, dy), dx.accumulate);
  }

 private:
  float factor(ConstMatrixView x, ConstMatrixView y) const {
    return average_ ? static_cast<float>(y.size()) / static_cast<float>(x.size()) : 1;
  }

  Broadcast broadcast_;
  Over over_;
  bool average_;
};

Node add_reduce(Node x, Over over, bool average) {
  require_dense(average ? "mean" : "sum", {x});
  const Shape shape =
      over == Over::columns ? x.shape().with_cols(1) : Shape{1, over == Over::rows ? x.cols() : 1};
  return x.graph().add(Reduce(x.shape(), shape, over, average), {x}, shape);
}

}  // namespace

Node sum(Node x, Over over) { return add_reduce(x, over, false); }
Node mean(Node x, Over over) { return add_reduce(x, over, true); }

}  // namespace lacuna
