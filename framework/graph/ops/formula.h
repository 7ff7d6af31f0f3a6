#pragma once

#include <lacuna/compute/math.h>
#include <lacuna/graph/graph.h>
#include <lacuna/graph/onnx/translation.h>
#include <lacuna/graph/ops/broadcast.h>
#include <lacuna/graph/ops/loops.h>

#include <array>
#include <string>
#include <utility>

namespace lacuna {
namespace detail {

template <class Value, class Slope>
class UnaryFormula final : public Op {
 public:
  UnaryFormula(std::string name, Value value, Slope slope)
      : name_(std::move(name)), value_(value), slope_(slope) {}

  std::string describe() const override { return name_; }
  void route(const RouteContext& context) override { context.presence(0).add(context.output()); }
  Grain grain(int, Grain output) const override { return output; }

  void forward(const ForwardContext& context) override {
    map_cells(context.executor(), {context.output(), false}, value_, context.input(0));
  }

  void backward(const BackwardContext& context) override {
    const auto term = [slope = slope_](float dy, float x) { return chain(dy, slope(x)); };
    map_cells(context.executor(), context.gradient(0), term, context.output_gradient(),
              context.input(0));
  }

 private:
  std::string name_;
  Value value_;
  Slope slope_;
};

template <class Value, class SlopeA, class SlopeB>
class BinaryFormula final : public Op, public OnnxOp {
 public:
  BinaryFormula(std::string name, std::array<Broadcast, 2> sides, Value value, SlopeA slope_a,
                SlopeB slope_b, std::string onnx_type)
      : name_(std::move(name)),
        sides_(std::move(sides)),
        value_(value),
        slope_a_(slope_a),
        slope_b_(slope_b),
        onnx_type_(std::move(onnx_type)) {}

  std::string describe() const override { return name_; }
  void route(const RouteContext& context) override {
    for (const int i : {0, 1}) sides_.at(i).route(context.output(), context.presence(i));
  }
  Grain grain(int input, Grain output) const override { return sides_.at(input).grain(output); }

  void forward(const ForwardContext& context) override {
    const MatrixView y = context.output();
    a_ = sides_[0].expand(context.input(0), y.rows, y.cols);
    b_ = sides_[1].expand(context.input(1), y.rows, y.cols);
    map_cells(context.executor(), {y, false}, value_, a_, b_);
  }

  void backward(const BackwardContext& context) override {
    give(context, 0, slope_a_);
    give(context, 1, slope_b_);
  }

  OnnxTensor to_onnx(const OnnxContext& context) const override {
    if (onnx_type_.empty()) context.refuse();
    return context.onnx().op(onnx_type_, {context.input(0), context.input(1)});
  }

 private:
  template <class Slope>
  void give(const BackwardContext& context, int input, Slope slope) {
    if (!context.wants(input)) return;
    Broadcast& side = sides_.at(input);
    const GradientTarget target = context.gradient(input);
    if (side.repeats()) terms_.resize(a_.rows, a_.cols);
    const auto term = [slope](float dy, float a, float b) { return chain(dy, slope(a, b)); };
    map_cells(context.executor(), side.repeats() ? GradientTarget{terms_, false} : target, term,
              context.output_gradient(), a_, b_);
    if (side.repeats()) side.fold(context.executor(), terms_, target);
  }

  std::string name_;
  std::array<Broadcast, 2> sides_;
  Value value_;
  SlopeA slope_a_;
  SlopeB slope_b_;
  std::string onnx_type_;
  ConstMatrixView a_;
  ConstMatrixView b_;
  Matrix terms_;
};

}  // namespace detail

/// A new element-wise op from `value(x)` and its derivative `slope(x)`, which are vectorised as the
/// body of `simd::for_each` is. Absence passes through cell by cell.
///
///     formula("cube", x, [](float v) { return v * v * v; }, [](float v) { return 3 * v * v; });
template <class Value, class Slope>
Node formula(std::string name, Node x, Value value, Slope slope) {
  require_dense(name, {x});
  return x.graph().add(detail::UnaryFormula(std::move(name), value, slope), {x}, x.shape());
}

/// The same for `value(a, b)` and its two derivatives, with the broadcasting of `add`. It can be
/// exported if `onnx_type` names the ONNX operator that gives the same.
template <class Value, class SlopeA, class SlopeB>
Node formula(std::string name, Node a, Node b, Value value, SlopeA slope_a, SlopeB slope_b,
             std::string onnx_type = {}) {
  const Shape shape = Broadcast::common_shape(name, a, b);
  std::array sides{Broadcast(a.shape(), shape), Broadcast(b.shape(), shape)};
  return a.graph().add(detail::BinaryFormula(std::move(name), std::move(sides), value, slope_a,
                                             slope_b, std::move(onnx_type)),
                       {a, b}, shape);
}

}  // namespace lacuna
