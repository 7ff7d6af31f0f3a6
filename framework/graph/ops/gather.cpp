#include <lacuna/core/index_set.h>
#include <lacuna/graph/ops/gather.h>
#include <lacuna/graph/ops/loops.h>
#include <lacuna/graph/ops/masking.h>

#include <fmt/core.h>

#include <cmath>

namespace lacuna {
namespace {

class Gather final : public Op {
 public:
  explicit Gather(Shape table) : table_(table) {}

  std::string describe() const override { return "gather"; }
  bool moves_values() const override { return true; }
  bool is_differentiable(int input) const override { return input == kTable; }
  Grain grain(int, Grain output) const override { return {true, output.by_col}; }

  void route(const RouteContext& context) override {
    const ConstMatrixView indices = context.input(kIndices);
    Presence& table = context.presence(kTable);
    table.add_reason(Reason::no_feature);
    named_rows_.reset(table_.rows);
    context.output().for_each_run([&](Index row, Index first, Index count) {
      for (const Index end = first + count; first < end;) {
        const Index length = std::min(end - first, table_.cols - first % table_.cols);
        if (const Index named = index_at(indices, row, first / table_.cols); named >= 0) {
          table.add_run(named, first % table_.cols, length);
          named_rows_.insert(named);
        }
        first += length;
      }
    });
  }

  void forward(const ForwardContext& context) override {
    const ConstMatrixView table = context.input(kTable);
    const ConstMatrixView indices = context.input(kIndices);
    const MatrixView y = context.output();
    for_each_row(context.executor(), y.rows, y.cols, [&](Index row, Worker&) {
      for (Index k = 0; k < indices.cols; ++k) {
        float* out = y.row(row) + k * table.cols;
        if (const Index named = index_at(indices, row, k); named >= 0) {
          std::copy_n(table.row(named), table.cols, out);
        } else {
          std::fill_n(out, table.cols, 0.0F);
        }
      }
    });
  }

  void backward(const BackwardContext& context) override {
    if (!context.wants(kTable)) return;
    const ConstMatrixView indices = context.input(kIndices);
    const ConstMatrixView dy = context.output_gradient();
    const std::span<const Id> present = named_rows_.members();
    gradient_.present.assign(present.begin(), present.end());
    gradient_.values.resize(std::ssize(present), table_.cols);
    fill(gradient_.values, 0);
    context.executor().for_each(1, [&](Index, Worker& worker) {
      context.output_presence().for_each_row([&](Index row) {
        for (Index k = 0; k < indices.cols; ++k) {
          const Index named = index_at(indices, row, k);
          if (named < 0 || !named_rows_.contains(named)) continue;
          const Index place = std::ranges::lower_bound(present, named) - present.begin();
          scale_into(worker.isa(), gradient_.values.row(place), dy.row(row) + k * table_.cols, 1,
                     table_.cols, true);
        }
      });
    });
    context.give_rows(kTable, gradient_);
  }

 private:
  static constexpr int kTable = 0;
  static constexpr int kIndices = 1;

  // The row of the table that a cell names, or -1 for NaN.
  Index index_at(ConstMatrixView indices, Index row, Index col) const {
    const double index = indices(row, col);
    if (std::isnan(index)) return -1;
    if (index < 0 || index >= static_cast<double>(table_.rows) || index != std::floor(index)) {
      throw InputError(fmt::format(
          "gather: the index in row {}, column {} is {}; give a whole number from 0 to {}, or NaN",
          row, col, index, table_.rows - 1));
    }
    return static_cast<Index>(index);
  }

  Shape table_;
  IndexSet named_rows_;
  StoredRows gradient_;
};

}  // namespace

Node gather(Node table, Node indices) {
  constexpr Index kExactFloats = Index{1} << 24;
  require_dense("gather", {table, indices});
  require_known("gather", "indices", indices);
  if (!table.shape().is_fixed() || table.shape().rows > kExactFloats) {
    fail_shapes("gather", "the table must have a fixed number of rows, at most 16,777,216",
                {table});
  }
  return table.graph().add(Gather(table.shape()), {table, indices},
                           indices.shape().with_cols(indices.cols() * table.cols()));
}

}  // namespace lacuna
