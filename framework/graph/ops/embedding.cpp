#include <lacuna/graph/column_index.h>
#include <lacuna/graph/onnx/translation.h>
#include <lacuna/graph/ops/embedding.h>
#include <lacuna/graph/ops/loops.h>
#include <lacuna/graph/ops/row_sums.h>

namespace lacuna {
namespace {

class Embed final : public Op, public OnnxOp {
 public:
  explicit Embed(std::vector<Index> starts) : starts_(std::move(starts)) {}

  std::string describe() const override { return "embedding"; }
  bool is_differentiable(int input) const override { return input == kTable; }
  Grain grain(int, Grain) const override { return {.by_row = true}; }

  void route(const RouteContext& context) override {
    const SparseMatrix& x = context.sparse(kOneHot);
    by_category_.build(x, [&](Index row, Index entry) {
      return context.output().has_row(row) && x.values[entry] != 0;
    });
    Presence& table = context.presence(kTable);
    table.add_reason(Reason::no_feature);
    for (const Id category : by_category_.columns()) table.add_row(category);
  }

  void forward(const ForwardContext& context) override {
    const SparseMatrix& x = context.sparse(kOneHot);
    const ConstMatrixView table = context.input(kTable);
    const MatrixView y = context.output();
    for_each_row(context.executor(), y.rows, y.cols, [&](Index row, Worker& worker) {
      Index entry = x.starts[row];
      for (Index column = 0; column < columns(); ++column) {
        const Index first = entry;
        while (entry < x.starts[row + 1] && x.columns[entry] < starts_[column + 1]) ++entry;
        const RowSelection chosen{x.columns.data() + first, x.values.data() + first, entry - first};
        worker.kernels().combine_rows(table, chosen, y.row(row) + column * table.cols, false);
      }
    });
  }

  // The output's gradient is read as a matrix with one embedding in each row, so that a category's
  // gradient is a sum of its rows.
  void backward(const BackwardContext& context) override {
    if (!context.wants(kTable)) return;
    const SparseMatrix& x = context.sparse(kOneHot);
    const ConstMatrixView dy = context.output_gradient();
    gradient_.reset({dy.data, dy.rows * columns(), dy.cols / columns()}, context.executor());
    sources_.resize(by_category_.size());
    weights_.resize(by_category_.size());
    const std::span<const Id> categories = by_category_.columns();
    Index column = 0;
    for (Index k = 0; k < std::ssize(categories); ++k) {
      while (categories[k] >= starts_[column + 1]) ++column;
      const Index first = by_category_.start(k);
      for (Index i = first; i < first + by_category_.count(k); ++i) {
        sources_[i] = static_cast<Id>(by_category_.rows()[i] * columns() + column);
        weights_[i] = x.values[by_category_.entries()[i]];
      }
      gradient_.add_sum(categories[k], {&sources_[first], &weights_[first], by_category_.count(k)});
    }
    context.give_rows(kTable, gradient_);
  }

  OnnxTensor to_onnx(const OnnxContext& context) const override {
    const std::optional<OnnxTensor> categories = context.features(kOneHot).categories;
    if (!categories) context.refuse();
    OnnxBuilder& onnx = context.onnx();
    return onnx.reshape(onnx.op("Gather", {context.input(kTable), *categories}),
                        {0, columns() * context.weights(kTable).cols});
  }

 private:
  static constexpr int kOneHot = 0;
  static constexpr int kTable = 1;

  Index columns() const { return std::ssize(starts_) - 1; }

  std::vector<Index> starts_;
  ColumnIndex by_category_;
  std::vector<Id> sources_;
  std::vector<float> weights_;
  RowSums gradient_;
};

}  // namespace

Node embed(Node one_hot, Node table, std::vector<Index> starts) {
  require_dense("embed", {table});
  if (one_hot.kind() != Node::Kind::sparse_input ||
      table.shape() != Shape{one_hot.cols(), table.cols()}) {
    fail_shapes("embed", "give a sparse input, and a table with a row for each of its columns",
                {one_hot, table});
  }
  if (starts.size() < 2 || starts.front() != 0 || starts.back() != one_hot.cols() ||
      !std::ranges::is_sorted(starts)) {
    fail_shapes("embed", "the columns' starts must rise from 0 to the input's width", {one_hot});
  }
  const Shape shape = one_hot.shape().with_cols((std::ssize(starts) - 1) * table.cols());
  return table.graph().add(Embed(std::move(starts)), {one_hot, table}, shape);
}

}  // namespace lacuna
