#include <lacuna/graph/ops/finite_factor.h>
#include <lacuna/graph/ops/linear.h>
#include <lacuna/graph/ops/matmul.h>

namespace lacuna {
namespace {

class Matmul final : public Op {
 public:
  explicit Matmul(MatmulOptions options)
      : flip_a_(options.transpose_a), flip_b_(options.transpose_b) {}

  std::string describe() const override { return "matmul"; }

  Grain grain(int input, Grain output) const override {
    if (input == 0) return {output.by_row && !flip_a_, output.by_row && flip_a_};
    return {output.by_col && flip_b_, output.by_col && !flip_b_};
  }

  void route(const RouteContext& context) override {
    const Presence& output = context.output();
    Presence& a = context.presence(0);
    Presence& b = context.presence(1);
    if (!flip_a_) {
      a.add_rows_of(output);
    } else if (output.is_full() || a.rows() == 0) {
      a.add_all();
    } else {
      output.for_each_row([&](Index line) {
        for (Index k = 0; k < a.rows(); ++k) a.add_cell(k, line);
      });
    }
    if (flip_b_ && output.splits_rows()) {
      for (const Index line : output.columns()) b.add_row(line);
    } else {
      b.add_columns_of(output);
    }
  }

  void forward(const ForwardContext& context) override {
    const Product product{context.input(0), context.input(1), context.output(), flip_a_, flip_b_};
    if (product.depth() == 0) return fill(product.c, 0);
    context.executor().multiply(product);
  }

  void backward(const BackwardContext& context) override {
    const ConstMatrixView dy = context.output_gradient();
    const Presence& present = context.output_presence();
    if (context.wants(0)) {
      const ConstMatrixView b =
          finite_factor(context.input(1), flip_b_ ? Lines::rows : Lines::columns, present,
                        Lines::columns, spare_);
      const auto [da, accumulate] = context.gradient(0);
      context.executor().multiply(flip_a_ ? Product{b, dy, da, flip_b_, true, accumulate}
                                          : Product{dy, b, da, false, !flip_b_, accumulate});
    }
    if (context.wants(1)) {
      const ConstMatrixView a = finite_factor(
          context.input(0), flip_a_ ? Lines::columns : Lines::rows, present, Lines::rows, spare_);
      const auto [db, accumulate] = context.gradient(1);
      context.executor().multiply(flip_b_ ? Product{dy, a, db, true, flip_a_, accumulate}
                                          : Product{a, dy, db, !flip_a_, false, accumulate});
    }
  }

 private:
  bool flip_a_;
  bool flip_b_;
  Matrix spare_;
};

}  // namespace

Node matmul(Node a, Node b, MatmulOptions options) {
  if (a.kind() == Node::Kind::sparse_input && !options.transpose_a && !options.transpose_b) {
    return linear({a}, b, {});
  }
  require_dense("matmul", {a, b});
  // A side of a matrix, as a shape of one column.
  const auto side = [](Node node, bool columns) {
    return columns ? Shape{node.cols(), 1} : node.shape().with_cols(1);
  };
  if (side(a, !options.transpose_a) != side(b, options.transpose_b)) {
    fail_shapes("matmul",
                std::string("the ") + (options.transpose_a ? "rows" : "columns") +
                    " of the first must match the " + (options.transpose_b ? "columns" : "rows") +
                    " of the second",
                {a, b});
  }
  const Shape columns = side(b, !options.transpose_b);
  if (!columns.is_fixed()) fail_shapes("matmul", "the batch cannot become columns", {a, b});
  return a.graph().add(Matmul(options), {a, b},
                       side(a, options.transpose_a).with_cols(columns.rows));
}

}  // namespace lacuna
