#include <lacuna/compute/arithmetic.h>
#include <lacuna/compute/math.h>
#include <lacuna/compute/simd.h>
#include <lacuna/graph/onnx/translation.h>
#include <lacuna/graph/ops/activation.h>

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace lacuna {
namespace {

constexpr std::array kActivationNames{"relu", "gelu", "silu", "tanh", "sigmoid", "identity"};

struct Point {
  float value;
  float slope;
};

template <Activation Kind>
Point activation_at(float x) {
  if constexpr (Kind == Activation::relu) {
    return {simd::max(x, 0), x > 0 ? 1.0F : 0.0F};
  } else if constexpr (Kind == Activation::gelu) {
    const float cdf = simd::normal_cdf(x);
    return {x * cdf, cdf + x * simd::normal_pdf(x)};
  } else if constexpr (Kind == Activation::silu) {
    const float gate = simd::sigmoid(x);
    return {x * gate, gate * (1 + x * (1 - gate))};
  } else if constexpr (Kind == Activation::tanh) {
    const float y = simd::tanh(x);
    return {y, 1 - y * y};
  } else if constexpr (Kind == Activation::sigmoid) {
    const float y = simd::sigmoid(x);
    return {y, y * (1 - y)};
  } else {
    return {x, 1};
  }
}

// `kept(i)` is what dropout multiplies value i by.
template <Activation Kind, bool StoreSlopes, class Kept>
void activate_row(Isa isa, Nonlinearity::Row row, Kept kept) {
  // Without a bias the input is read in its place, which keeps the loop free of branches.
  const float* bias = row.bias != nullptr ? row.bias : row.input;
  const bool has_bias = row.bias != nullptr;
  simd::for_each(isa, row.size, [=](Index i) {
    const float shifted = row.input[i] + bias[i];
    const Point point = activation_at<Kind>(has_bias ? shifted : row.input[i]);
    const float factor = kept(i);
    row.output[i] = point.value * factor;
    if constexpr (StoreSlopes) row.slopes[i] = point.slope * factor;
  });
}

template <Activation Kind>
void activate_row(Isa isa, const Nonlinearity::Row& row, float dropout, const Random* draws) {
  constexpr bool kSlopes = Kind != Activation::relu;
  const auto keep_all = [](Index) { return 1.0F; };
  if (draws != nullptr && dropout > 0) {
    const auto first = static_cast<std::uint32_t>(row.first_col);
    activate_row<Kind, kSlopes>(isa, row, [=, stream = *draws, scale = 1 / (1 - dropout)](Index i) {
      return stream.uniform(first + static_cast<std::uint32_t>(i)) < dropout ? 0 : scale;
    });
  } else if (draws != nullptr && Kind != Activation::identity) {
    activate_row<Kind, kSlopes>(isa, row, keep_all);
  } else {
    activate_row<Kind, false>(isa, row, keep_all);
  }
}

class Activate final : public Op, public OnnxOp {
 public:
  Activate(Nonlinearity nonlinearity, Shape shape) : nonlinearity_(nonlinearity), shape_(shape) {}

  std::string describe() const override { return nonlinearity_.describe(); }
  void route(const RouteContext& context) override { context.presence(0).add(context.output()); }
  Grain grain(int, Grain output) const override { return output; }
  bool gives_probabilities() const override {
    return nonlinearity_.activation == Activation::sigmoid;
  }
  bool moves_values() const override { return nonlinearity_.activation == Activation::identity; }

  void forward(const ForwardContext& context) override {
    const ConstMatrixView x = context.input(0);
    const MatrixView y = context.output();
    slopes_.resize(x.rows, context.training() && nonlinearity_.needs_slopes() ? x.cols : 0);
    context.executor().for_ranges(x.rows, x.cols, [&](Index begin, Index end, Worker& worker) {
      for (Index r = begin; r < end; ++r) {
        const Random draws = context.training() ? row_draws(context, shape_, r) : Random();
        nonlinearity_.forward(worker.isa(), {x.row(r), nullptr, y.row(r), slopes_.row(r), x.cols},
                              context.training() ? &draws : nullptr);
      }
    });
  }

  void backward(const BackwardContext& context) override {
    const ConstMatrixView y = context.output();
    const ConstMatrixView dy = context.output_gradient();
    const GradientTarget dx = context.gradient(0);
    context.executor().for_ranges(y.rows, y.cols, [&](Index begin, Index end, Worker& worker) {
      float* scratch = worker.scratch(0, 1, y.cols).data;
      for (Index r = begin; r < end; ++r) {
        nonlinearity_.backward(worker.isa(), y.row(r), slopes_.row(r), dy.row(r),
                               dx.accumulate ? scratch : dx.values.row(r), y.cols);
        if (dx.accumulate) scale_into(worker.isa(), dx.values.row(r), scratch, 1, y.cols, true);
      }
    });
  }

  OnnxTensor to_onnx(const OnnxContext& context) const override {
    return onnx_activation(context.onnx(), context.input(0), nonlinearity_.activation);
  }

 private:
  Nonlinearity nonlinearity_;
  Shape shape_;
  Matrix slopes_;
};

}  // namespace

std::string_view name_of(Activation activation) {
  return kActivationNames.at(static_cast<std::size_t>(activation));
}

Activation read_activation(Options& options, std::string_view help) {
  const std::string name =
      options.choice("activation", {kActivationNames.begin(), kActivationNames.end()}, help);
  return static_cast<Activation>(std::ranges::find(kActivationNames, name) -
                                 kActivationNames.begin());
}

std::string Nonlinearity::describe() const {
  if (dropout == 0) return std::string(name_of(activation));
  if (activation == Activation::identity) return fmt::format("dropout {}", dropout);
  return fmt::format("{}, dropout {}", name_of(activation), dropout);
}

void Nonlinearity::forward(Isa isa, const Row& row, const Random* draws) const {
  using enum Activation;
  constexpr std::array<void (*)(Isa, const Row&, float, const Random*), 6> kByActivation{
      activate_row<relu>, activate_row<gelu>,    activate_row<silu>,
      activate_row<tanh>, activate_row<sigmoid>, activate_row<identity>};
  kByActivation.at(static_cast<std::size_t>(activation))(isa, row, dropout, draws);
}

void Nonlinearity::backward(Isa isa, const float* output, const float* slopes,
                            const float* gradient, float* result, Index size) const {
  if (is_identity()) {
    scale_into(isa, result, gradient, 1, size, false);
  } else if (needs_slopes()) {
    // An absent cell's gradient is 0, and its slope may be NaN: select, do not multiply.
    simd::for_each(isa, size, [=](Index i) {
      const float product = gradient[i] * slopes[i];
      result[i] = gradient[i] == 0 ? 0 : product;
    });
  } else {
    simd::for_each(isa, size, [=, scale = 1 / (1 - dropout)](Index i) {
      const float passed = gradient[i] * scale;
      result[i] = output[i] > 0 ? passed : 0;
    });
  }
}

void check_dropout(float share) {
  if (!Range::fraction().contains(share)) {
    throw InputError(fmt::format("dropout must be at least 0 and below 1, not {}", share));
  }
}

Random row_draws(const OpContext& context, const Shape& shape, Index row) {
  if (shape.per != Shape::Per::row) return context.shared_random().fork(row);
  if (shape.rows == 1) return context.random(row);
  return context.random(row / shape.rows).fork(row % shape.rows);
}

Node activate(Node x, Nonlinearity nonlinearity) {
  require_dense(nonlinearity.describe(), {x});
  check_dropout(nonlinearity.dropout);
  if (nonlinearity.is_identity()) return x;
  return x.graph().add(Activate(nonlinearity, x.shape()), {x}, x.shape());
}

}  // namespace lacuna
