#include <lacuna/graph/ops/broadcast.h>
#include <lacuna/graph/ops/loops.h>
#include <lacuna/graph/ops/masking.h>

#include <fmt/core.h>

namespace lacuna {
namespace {

class Select final : public Op {
 public:
  Select(Shape x, Shape mask)
      : broadcast_(mask, x), mask_grain_{!mask.has_rows_of({1, 1}), mask.cols > 1} {}

  std::string describe() const override { return "select"; }
  bool moves_values() const override { return true; }
  bool is_differentiable(int input) const override { return input == 0; }
  Grain grain(int, Grain output) const override {
    return {output.by_row || mask_grain_.by_row, output.by_col || mask_grain_.by_col};
  }

  void route(const RouteContext& context) override {
    Presence& x = context.presence(0);
    const ConstMatrixView mask = broadcast_.expand(context.input(1), x.rows(), x.cols());
    x.add_reason(Reason::no_label);
    bool is_read = false;
    context.output().for_each_run([&](Index row, Index first, Index count) {
      for (Index col = first; col < first + count; ++col) {
        const Index begin = col;
        while (col < first + count && mask(row, col) != 0) ++col;
        x.add_run(row, begin, col - begin);
        is_read |= col > begin;
      }
    });
    if (!is_read) context.skip(0);
  }

  void forward(const ForwardContext& context) override {
    if (context.is_skipped(0)) return fill(context.output(), 0);
    pass_through(context, context.input(0), {context.output(), false});
  }

  void backward(const BackwardContext& context) override {
    if (context.wants(0)) pass_through(context, context.output_gradient(), context.gradient(0));
  }

 private:
  void pass_through(const OpContext& context, ConstMatrixView source, GradientTarget target) {
    map_cells(
        context.executor(), target, [](float value, float keep) { return keep != 0 ? value : 0; },
        source, broadcast_.expand(context.input(1), source.rows, source.cols));
  }

  Broadcast broadcast_;
  Grain mask_grain_;
};

class StopGradient final : public Op {
 public:
  std::string describe() const override { return "stop gradient"; }
  bool is_differentiable(int) const override { return false; }
  void forward(const ForwardContext& context) override { copy(context.input(0), context.output()); }
  void backward(const BackwardContext&) override {}
};

}  // namespace

Node select(Node x, Node mask) {
  if (Broadcast::common_shape("select", x, mask) != x.shape()) {
    fail_shapes("select", "the mask must not be larger than what it selects from", {x, mask});
  }
  require_known("select", "mask", mask);
  return x.graph().add(Select(x.shape(), mask.shape()), {x, mask}, x.shape());
}

Node stop_gradient(Node x) {
  require_dense("stop_gradient", {x});
  return x.graph().add(StopGradient(), {x}, x.shape());
}

void require_known(std::string_view op, std::string_view role, Node node) {
  if (node.kind() == Node::Kind::dense_input || node.kind() == Node::Kind::constant) return;
  fail_shapes(op,
              fmt::format("the {} must come from Graph::input or Graph::constant, because absence "
                          "is settled before any value is computed",
                          role),
              {node});
}

}  // namespace lacuna
