#include <lacuna/compute/arithmetic.h>
#include <lacuna/graph/column_index.h>
#include <lacuna/graph/onnx/translation.h>
#include <lacuna/graph/ops/finite_factor.h>
#include <lacuna/graph/ops/linear.h>
#include <lacuna/graph/ops/row_sums.h>

#include <algorithm>
#include <cmath>

namespace lacuna {
namespace {

// The op's inputs are the parts of x, then the weight, then the bias if there is one.
class Linear final : public Op, public OnnxOp {
 public:
  Linear(const std::vector<Node>& inputs, bool has_bias, const LinearOptions& options, Shape shape)
      : weight_(static_cast<int>(inputs.size())),
        bias_(has_bias ? weight_ + 1 : -1),
        nonlinearity_{options.activation, options.dropout},
        input_dropout_(options.input_dropout),
        shape_(shape) {
    Index first = 0;
    for (int i = 0; i < weight_; ++i) {
      const bool sparse = inputs[i].kind() == Node::Kind::sparse_input;
      parts_.push_back({i, first, inputs[i].cols(), sparse});
      first += inputs[i].cols();
      any_sparse_ |= sparse;
    }
  }

  std::string describe() const override {
    return std::string(any_sparse_ ? "sparse linear" : "linear") +
           (nonlinearity_.is_identity() ? "" : ", " + nonlinearity_.describe());
  }
  bool gives_probabilities() const override {
    return nonlinearity_.activation == Activation::sigmoid;
  }

  Grain grain(int input, Grain output) const override {
    if (input < weight_) return {.by_row = output.by_row};
    return {.by_row = input == weight_ && any_sparse_, .by_col = output.by_col};
  }

  void route(const RouteContext& context) override {
    for (const Part& part : parts_) {
      if (!part.sparse) context.presence(part.input).add_rows_of(context.output());
    }
    if (bias_ >= 0) context.presence(bias_).add_columns_of(context.output());
    if (any_sparse_ && context.is_trainable(weight_)) {
      route_features(context);
    } else {
      context.presence(weight_).add_columns_of(context.output());
    }
  }

  void forward(const ForwardContext& context) override {
    const MatrixView y = context.output();
    slopes_.resize(y.rows, context.training() && nonlinearity_.needs_slopes() ? y.cols : 0);
    const auto finish = [&](const Tile& tile, Worker& worker) { activate(context, tile, worker); };
    bool started = false;
    for (const Part& part : parts_) {
      if (part.sparse) continue;
      const Product product{
          context.input(part.input),   part.of(context.input(weight_)), y, false, false,
          std::exchange(started, true)};
      if (!any_sparse_ && &part == &parts_.back()) {
        context.executor().multiply(product, finish);
      } else {
        context.executor().multiply(product);
      }
    }
    if (any_sparse_) add_sparse_parts(context, started);
  }

  void backward(const BackwardContext& context) override {
    Executor& executor = context.executor();
    const ConstMatrixView dz = gradient_before_activation(context);
    if (bias_ >= 0 && context.wants(bias_)) {
      const GradientTarget db = context.gradient(bias_);
      sum_rows(executor, dz, db.values.data, db.accumulate);
    }
    for (const Part& part : parts_) {
      if (part.sparse || !context.wants(part.input)) continue;
      const GradientTarget dx = context.gradient(part.input);
      executor.multiply(
          {dz, part.of(context.input(weight_)), dx.values, false, true, dx.accumulate});
    }
    if (!context.wants(weight_)) return;
    if (any_sparse_) return give_weight_rows(context, dz);
    const GradientTarget dw = context.gradient(weight_);
    for (const Part& part : parts_) {
      executor.multiply(
          {finite_input(context, part), dz, part.of(dw.values), true, false, dw.accumulate});
    }
  }

  OnnxTensor to_onnx(const OnnxContext& context) const override {
    OnnxBuilder& onnx = context.onnx();
    OnnxTensor sum = bias_ >= 0 ? context.input(bias_) : onnx.scalar(0);
    for (const Part& part : parts_) {
      const ConstMatrixView rows = part.of(context.weights(weight_));
      const OnnxTensor weight = context.weights(weight_, rows, {rows.rows, rows.cols});
      if (const auto categories = context.features(part.input).categories) {
        const OnnxTensor chosen = onnx.op("Gather", {weight, *categories});
        sum = onnx.op("Add",
                      {onnx.op("ReduceSum", {chosen, onnx.integers({1})}, {{"keepdims", 0}}), sum});
      } else {
        sum = onnx.op("Gemm", {context.input(part.input), weight, sum});
      }
    }
    return onnx_activation(onnx, sum, nonlinearity_.activation);
  }

 private:
  struct Part {
    int input;
    Index first;  // row of the weight
    Index width;
    bool sparse;
    ColumnIndex by_feature;
    std::vector<float> dropped;  // a sparse part's values after input dropout
    std::vector<float> values_by_feature;
    Matrix dense_gradient;

    template <class T>
    BasicMatrixView<T> of(BasicMatrixView<T> weight) const {
      return weight.row_range(first, width);
    }
  };

  void route_features(const RouteContext& context) {
    const Presence& output = context.output();
    Presence& weight = context.presence(weight_);
    weight.add_reason(Reason::no_feature);
    const auto add_feature = [&](Index feature, Index row) {
      for (Index col = 0; col < output.cols(); ++col) {
        if (output.has(row, col)) weight.add_cell(feature, col);
      }
    };
    for (Part& part : parts_) {
      if (!part.sparse) {
        for (Index feature = part.first; feature < part.first + part.width; ++feature) {
          if (!output.splits_rows()) weight.add_row(feature);
          if (output.splits_rows())
            output.for_each_row([&](Index row) { add_feature(feature, row); });
        }
        continue;
      }
      const SparseMatrix& x = context.sparse(part.input);
      ColumnIndex& index = part.by_feature;
      index.build(
          x, [&](Index row, Index entry) { return output.has_row(row) && x.values[entry] != 0; });
      const std::span<const Id> features = index.columns();
      for (Index k = 0; k < std::ssize(features); ++k) {
        if (!output.splits_rows()) {
          weight.add_row(part.first + features[k]);
          continue;
        }
        for (const Id row : index.rows().subspan(index.start(k), index.count(k))) {
          add_feature(part.first + features[k], row);
        }
      }
    }
  }

  bool drops_input(const OpContext& context) const {
    return context.training() && input_dropout_ > 0;
  }

  const float* values_of(const OpContext& context, const Part& part) const {
    return drops_input(context) ? part.dropped.data() : context.sparse(part.input).values.data();
  }

  void drop_inputs(const OpContext& context, Part& part, Index row) const {
    const SparseMatrix& x = context.sparse(part.input);
    const Random draws = context.random(row).fork(part.input);
    for (Index entry = x.starts[row]; entry < x.starts[row + 1]; ++entry) {
      const bool dropped = draws.uniform(x.columns[entry]) < input_dropout_;
      part.dropped[entry] = dropped ? 0 : x.values[entry] / (1 - input_dropout_);
    }
  }

  void add_sparse_parts(const ForwardContext& context, bool started) {
    const MatrixView y = context.output();
    const ConstMatrixView weight = context.input(weight_);
    Index entries = y.rows;
    for (Part& part : parts_) {
      if (!part.sparse) continue;
      entries += context.sparse(part.input).entries();
      if (drops_input(context)) part.dropped.resize(context.sparse(part.input).entries());
    }
    const auto add_rows = [&](Index begin, Index end, Worker& worker) {
      bool accumulate = started;
      for (Part& part : parts_) {
        if (!part.sparse) continue;
        const SparseMatrix& x = context.sparse(part.input);
        const float* values = values_of(context, part);
        for (Index r = begin; r < end; ++r) {
          if (drops_input(context)) drop_inputs(context, part, r);
          const RowSelection features{x.columns.data() + x.starts[r], values + x.starts[r],
                                      x.row_size(r)};
          worker.kernels().combine_rows(part.of(weight), features, y.row(r), accumulate);
        }
        accumulate = true;
      }
      activate(context, {begin, end - begin, 0, y.cols}, worker);
    };
    context.executor().for_ranges(y.rows, entries / y.rows * y.cols / 4, add_rows);
  }

  void activate(const ForwardContext& context, const Tile& tile, Worker& worker) {
    if (bias_ < 0 && nonlinearity_.is_identity()) return;
    const MatrixView y = tile.of(context.output());
    const float* bias = bias_ < 0 ? nullptr : context.input(bias_).data + tile.first_col;
    const bool training = context.training();
    for (Index r = 0; r < y.rows; ++r) {
      const Index row = tile.first_row + r;
      const Random draws =
          training && nonlinearity_.dropout > 0 ? row_draws(context, shape_, row) : Random();
      float* slopes = slopes_.size() > 0 ? slopes_.row(row) + tile.first_col : nullptr;
      nonlinearity_.forward(worker.isa(),
                            {y.row(r), bias, y.row(r), slopes, y.cols, tile.first_col},
                            training ? &draws : nullptr);
    }
  }

  ConstMatrixView gradient_before_activation(const BackwardContext& context) {
    const ConstMatrixView dy = context.output_gradient();
    if (nonlinearity_.is_identity()) return dy;
    const ConstMatrixView y = context.output();
    dz_.resize(dy.rows, dy.cols);
    context.executor().for_ranges(dy.size(), 1, [&](Index begin, Index end, Worker& worker) {
      const float* slopes = slopes_.size() > 0 ? slopes_.data() + begin : nullptr;
      nonlinearity_.backward(worker.isa(), y.data + begin, slopes, dy.data + begin,
                             dz_.data() + begin, end - begin);
    });
    return dz_;
  }

  ConstMatrixView finite_input(const BackwardContext& context, const Part& part) {
    return finite_factor(context.input(part.input), Lines::rows, context.output_presence(),
                         Lines::rows, finite_input_);
  }

  void give_weight_rows(const BackwardContext& context, ConstMatrixView dz) {
    weight_rows_.reset(dz, context.executor());
    for (Part& part : parts_) {
      if (!part.sparse) {
        part.dense_gradient.resize(part.width, dz.cols);
        context.executor().multiply({finite_input(context, part), dz, part.dense_gradient, true});
        for (Index r = 0; r < part.width; ++r) {
          weight_rows_.add_stored(part.first + r, part.dense_gradient.row(r));
        }
        continue;
      }
      const ColumnIndex& index = part.by_feature;
      part.values_by_feature.resize(index.size());
      std::ranges::transform(
          index.entries(), part.values_by_feature.begin(),
          [values = values_of(context, part)](Id entry) { return values[entry]; });
      const std::span<const Id> features = index.columns();
      for (Index k = 0; k < std::ssize(features); ++k) {
        weight_rows_.add_sum(part.first + features[k],
                             index.select(k, part.values_by_feature.data()));
      }
    }
    context.give_rows(weight_, weight_rows_);
  }

  int weight_;
  int bias_;
  Nonlinearity nonlinearity_;
  float input_dropout_;
  Shape shape_;
  bool any_sparse_ = false;
  std::vector<Part> parts_;
  Matrix slopes_;
  Matrix dz_;
  Matrix finite_input_;
  RowSums weight_rows_;
};

Index total_width(const std::vector<Node>& inputs) {
  if (inputs.empty()) throw InputError("linear: there must be at least one input");
  Index width = 0;
  for (const Node& input : inputs) width += input.cols();
  return width;
}

}  // namespace

Node linear(const std::vector<Node>& inputs, Node weight, Node bias, const LinearOptions& options) {
  const Index width = total_width(inputs);
  check_dropout(options.dropout);
  check_dropout(options.input_dropout);
  std::vector<Node> all;
  for (const Node& input : inputs) {
    if (!input.shape().has_rows_of(inputs.front().shape())) {
      fail_shapes("linear", "the inputs must have the same rows", inputs);
    }
    const bool sparse = input.kind() == Node::Kind::sparse_input;
    all.push_back(sparse ? input : dropout(input, options.input_dropout));
  }
  const Shape shape = inputs.front().shape().with_cols(weight.cols());
  Linear op(all, static_cast<bool>(bias), options, shape);
  all.push_back(weight);
  if (weight.shape() != Shape{width, weight.cols()}) {
    fail_shapes("linear", "the weight must have a row for each column of the inputs", all);
  }
  if (bias) {
    if (bias.shape() != Shape{1, weight.cols()}) {
      fail_shapes("linear", "the bias must be one row as wide as the weight", {weight, bias});
    }
    all.push_back(bias);
  }
  return weight.graph().add(std::move(op), all, shape);
}

Node linear(const std::string& name, const std::vector<Node>& inputs, Index outputs,
            const LinearOptions& options) {
  const Index width = total_width(inputs);
  const double bound = 1 / std::sqrt(static_cast<double>(width));
  Graph& graph = inputs.front().graph();
  const Node weight = graph.parameter(name + ".weight", width, outputs, bound);
  const Node bias = graph.parameter(name + ".bias", 1, outputs, bound);
  bias.parameter().saved_shape = {outputs};
  return linear(inputs, weight, bias, options).named(name);
}

}  // namespace lacuna
