#include <lacuna/graph/onnx/translation.h>
#include <lacuna/graph/ops/densify.h>
#include <lacuna/graph/ops/loops.h>

namespace lacuna {
namespace {

class Densify final : public Op, public OnnxOp {
 public:
  std::string describe() const override { return "densify"; }
  bool is_differentiable(int) const override { return false; }
  void backward(const BackwardContext&) override {}

  void forward(const ForwardContext& context) override {
    const SparseMatrix& x = context.sparse(0);
    const MatrixView y = context.output();
    for_each_row(context.executor(), y.rows, y.cols, [&](Index row, Worker&) {
      std::fill_n(y.row(row), y.cols, 0.0F);
      for (Index entry = x.starts[row]; entry < x.starts[row + 1]; ++entry) {
        y(row, x.columns[entry]) = x.values[entry];
      }
    });
  }

  OnnxTensor to_onnx(const OnnxContext& context) const override { return context.input(0); }
};

}  // namespace

Node densify(Node x) {
  return x.kind() == Node::Kind::sparse_input ? x.graph().add(Densify(), {x}, x.shape()) : x;
}

}  // namespace lacuna
