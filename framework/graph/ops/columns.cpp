#include <lacuna/compute/arithmetic.h>
#include <lacuna/graph/onnx/translation.h>
#include <lacuna/graph/ops/columns.h>

#include <fmt/core.h>

#include <algorithm>

namespace lacuna {
namespace {

class Concat final : public Op, public OnnxOp {
 public:
  explicit Concat(std::vector<Index> starts) : starts_(std::move(starts)) {}

  std::string describe() const override { return "concat"; }
  bool moves_values() const override { return true; }
  Grain grain(int, Grain output) const override { return output; }

  void route(const RouteContext& context) override {
    const Presence& output = context.output();
    for (int i = 0; i < context.input_count(); ++i) {
      Presence& part = context.presence(i);
      if (!output.splits_rows()) {
        part.add_rows_of(output);
        continue;
      }
      bool is_read = false;
      output.for_each_run([&](Index row, Index first, Index count) {
        const Index begin = std::max(first, starts_[i]);
        const Index end = std::min(first + count, starts_[i + 1]);
        part.add_run(row, begin - starts_[i], end - begin);
        is_read |= begin < end;
      });
      if (!is_read) context.skip(i);
    }
  }

  void forward(const ForwardContext& context) override {
    for (int i = 0; i < context.input_count(); ++i) {
      const MatrixView target = part_of(context.output(), i);
      if (context.is_skipped(i)) {
        fill(target, 0);
      } else {
        scale_into(context.executor(), target, context.input(i), 1, false);
      }
    }
  }

  void backward(const BackwardContext& context) override {
    for (int i = 0; i < context.input_count(); ++i) {
      if (!context.wants(i)) continue;
      const GradientTarget dx = context.gradient(i);
      scale_into(context.executor(), dx.values, part_of(context.output_gradient(), i), 1,
                 dx.accumulate);
    }
  }

  OnnxTensor to_onnx(const OnnxContext& context) const override {
    std::vector<OnnxTensor> parts(context.input_count());
    for (int i = 0; i < context.input_count(); ++i) parts[i] = context.input(i);
    return context.onnx().concat(parts);
  }

 private:
  template <class T>
  BasicMatrixView<T> part_of(BasicMatrixView<T> whole, int i) const {
    return whole.col_range(starts_[i], starts_[i + 1] - starts_[i]);
  }

  std::vector<Index> starts_;
};

class Slice final : public Op {
 public:
  Slice(Index first, Index count) : first_(first), count_(count) {}

  std::string describe() const override {
    return fmt::format("slice {}:{}", first_, first_ + count_);
  }
  bool moves_values() const override { return true; }
  Grain grain(int, Grain output) const override { return {output.by_row, true}; }

  void route(const RouteContext& context) override {
    Presence& x = context.presence(0);
    context.output().for_each_run(
        [&](Index row, Index first, Index count) { x.add_run(row, first_ + first, count); });
  }

  void forward(const ForwardContext& context) override {
    scale_into(context.executor(), context.output(), context.input(0).col_range(first_, count_), 1,
               false);
  }

  void backward(const BackwardContext& context) override {
    scale_into(context.executor(), context.zeroed_gradient(0).col_range(first_, count_),
               context.output_gradient(), 1, true);
  }

 private:
  Index first_;
  Index count_;
};

}  // namespace

Node concat(const std::vector<Node>& parts) {
  if (parts.empty()) throw InputError("concat: there must be at least one part");
  require_dense("concat", parts);
  if (parts.size() == 1) return parts.front();
  std::vector<Index> starts{0};
  for (const Node& part : parts) {
    if (!part.shape().has_rows_of(parts.front().shape())) {
      fail_shapes("concat", "the parts must have the same rows", parts);
    }
    starts.push_back(starts.back() + part.cols());
  }
  const Shape shape = parts.front().shape().with_cols(starts.back());
  return parts.front().graph().add(Concat(std::move(starts)), parts, shape);
}

Node slice(Node x, Index first, Index count) {
  require_dense("slice", {x});
  if (first < 0 || count < 1 || count > x.cols() - first) {
    fail_shapes("slice", fmt::format("cannot take {} columns from column {} on", count, first),
                {x});
  }
  if (count == x.cols()) return x;
  return x.graph().add(Slice(first, count), {x}, x.shape().with_cols(count));
}

}  // namespace lacuna
