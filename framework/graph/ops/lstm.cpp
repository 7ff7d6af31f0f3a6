#include <lacuna/compute/math.h>
#include <lacuna/graph/onnx/translation.h>
#include <lacuna/graph/ops/columns.h>
#include <lacuna/graph/ops/finite_factor.h>
#include <lacuna/graph/ops/loops.h>
#include <lacuna/graph/ops/lstm.h>

#include <fmt/core.h>

#include <cmath>
#include <limits>

namespace lacuna {
namespace {

// One direction. The products with the input weight cover all steps at once; in between, each
// thread takes a block of rows through all its steps. A buffer has a row for each step of each row.
class Lstm final : public Op, public OnnxOp {
 public:
  Lstm(Index steps, Index hidden, const LstmOptions& options)
      : steps_(steps),
        hidden_(hidden),
        reverse_(options.direction == Direction::reverse),
        every_step_(options.every_step) {}

  std::string describe() const override { return reverse_ ? "reverse lstm" : "lstm"; }
  bool is_differentiable(int input) const override { return input != kSequence; }
  Grain grain(int input, Grain) const override { return {.by_row = input == kSteps}; }

  void route(const RouteContext& context) override {
    read_lengths(context);
    present_steps_.reset(context.batch_rows() * steps_, 1);
    for (Index row = 0; row < context.batch_rows(); ++row) {
      bool is_read = !every_step_ && context.output().has_row(row);
      for (Index turn = lengths_[row] - 1; turn >= 0; --turn) {
        const Index place = row * steps_ + step_at(turn, lengths_[row]);
        is_read |= every_step_ && context.output().has_row(place);
        if (is_read) present_steps_.add_row(place);
      }
    }
    context.presence(kSteps).add_rows_of(present_steps_);
    for (const int input : {kSteps, kInputWeight, kRecurrentWeight, kBias}) {
      context.presence(input).add_reason(Reason::no_feature);
      if (input != kSteps && !present_steps_.is_absent()) context.presence(input).add_all();
    }
  }

  void forward(const ForwardContext& context) override {
    read_lengths(context);
    const ConstMatrixView x = context.input(kSteps);
    gates_.resize(x.rows, 4 * hidden_);
    for (Matrix* buffer : {&states_before_, &cells_before_, &squashed_cells_}) {
      buffer->resize(x.rows, hidden_);
    }
    context.executor().multiply({x, context.input(kInputWeight), gates_});
    for_each_block(context, [&](Block block, Worker& worker) { run(context, block, worker); });
  }

  void backward(const BackwardContext& context) override {
    if (present_steps_.is_absent()) return;
    Executor& executor = context.executor();
    gate_gradients_.resize(gates_.rows(), gates_.cols());
    for_each_block(context, [&](Block block, Worker& worker) { run_back(context, block, worker); });
    const auto give_weight = [&](int input, ConstMatrixView factor) {
      if (!context.wants(input)) return;
      const auto [values, accumulate] = context.gradient(input);
      executor.multiply({finite_factor(factor, Lines::rows, present_steps_, Lines::rows, spare_),
                         gate_gradients_, values, true, false, accumulate});
    };
    give_weight(kInputWeight, context.input(kSteps));
    give_weight(kRecurrentWeight, states_before_);
    if (context.wants(kBias)) {
      const auto [values, accumulate] = context.gradient(kBias);
      sum_rows(executor, gate_gradients_, values.data, accumulate);
    }
    if (context.wants(kSteps)) {
      const auto [values, accumulate] = context.gradient(kSteps);
      executor.multiply(
          {gate_gradients_, context.input(kInputWeight), values, false, true, accumulate});
    }
  }

  OnnxTensor to_onnx(const OnnxContext& context) const override {
    OnnxBuilder& onnx = context.onnx();
    const Index features = context.weights(kInputWeight).rows;
    const OnnxTensor x =
        onnx.transpose(onnx.reshape(context.input(kSteps), {-1, steps_, features}), {1, 0, 2});
    std::vector<float> biases = onnx_gates(context.weights(kBias));
    biases.resize(8 * hidden_);  // ONNX has a second bias
    const std::optional<OnnxTensor> lengths = context.features(kSequence).lengths;
    const std::vector<OnnxTensor> states = onnx.op_with_outputs(
        2, "LSTM",
        {x, onnx.floats(onnx_gates(context.weights(kInputWeight)), {1, 4 * hidden_, features}),
         onnx.floats(onnx_gates(context.weights(kRecurrentWeight)), {1, 4 * hidden_, hidden_}),
         onnx.floats(biases, {1, 8 * hidden_}),
         lengths ? onnx.cast(*lengths, OnnxType::int32) : OnnxTensor()},
        {{"hidden_size", hidden_}, {"direction", reverse_ ? "reverse" : "forward"}});
    return onnx.reshape(every_step_ ? onnx.transpose(states[0], {2, 0, 1, 3}) : states[1],
                        {-1, hidden_});
  }

 private:
  static constexpr int kSteps = 0;
  static constexpr int kSequence = 1;
  static constexpr int kInputWeight = 2;
  static constexpr int kRecurrentWeight = 3;
  static constexpr int kBias = 4;
  static constexpr Index kBlockRows = 32;

  struct Block {
    Index first;
    Index rows;
    Index longest;
  };

  // A weight transposed, with its gates in ONNX's order: input, output, forget, cell.
  std::vector<float> onnx_gates(ConstMatrixView weight) const {
    std::vector<float> values;
    for (const Index gate : {0, 3, 1, 2}) {
      for (Index col = gate * hidden_; col < (gate + 1) * hidden_; ++col) {
        for (Index row = 0; row < weight.rows; ++row) values.push_back(weight(row, col));
      }
    }
    return values;
  }

  // The step that is taken on a turn, counted from 0, over this many steps.
  Index step_at(Index turn, Index length) const { return reverse_ ? length - 1 - turn : turn; }

  // The rows of a buffer that hold one step of a block.
  MatrixView step_of(Matrix& buffer, Block block, Index step) const {
    return {buffer.row(block.first * steps_ + step), block.rows, buffer.cols(),
            buffer.cols() * steps_};
  }

  void read_lengths(const OpContext& context) {
    const std::span<const Id> fed = context.lengths(kSequence);
    lengths_.assign(context.batch_rows(), steps_);
    for (Index row = 0; row < std::ssize(fed); ++row) {
      if (fed[row] < 0 || fed[row] > steps_) {
        throw InputError(fmt::format("lstm: row {} has the length {}; give one from 0 to {}", row,
                                     fed[row], steps_));
      }
      lengths_[row] = fed[row];
    }
  }

  template <class Body>
  void for_each_block(const OpContext& context, const Body& body) const {
    const Index rows = context.batch_rows();
    context.executor().for_each(ceil_div(rows, kBlockRows), [&](Index shard, Worker& worker) {
      const Index first = shard * kBlockRows;
      const Index count = std::min(kBlockRows, rows - first);
      body(Block{first, count, std::ranges::max(std::span(lengths_).subspan(first, count))},
           worker);
    });
  }

  void run(const ForwardContext& context, Block block, Worker& worker) {
    const MatrixView states = worker.scratch(0, block.rows, hidden_);
    const MatrixView cells = worker.scratch(1, block.rows, hidden_);
    const MatrixView y = context.output();
    fill(states, 0);
    fill(cells, 0);
    fill(states_before_.view().row_range(block.first * steps_, block.rows * steps_), 0);
    if (every_step_) fill(y.row_range(block.first * steps_, block.rows * steps_), 0);
    for (Index turn = 0; turn < block.longest; ++turn) {
      const Index step = step_at(turn, block.longest);
      if (turn > 0) {
        worker.multiply({states, context.input(kRecurrentWeight), step_of(gates_, block, step),
                         false, false, true});
      }
      for (Index r = 0; r < block.rows; ++r) {
        if (step >= lengths_[block.first + r]) continue;
        const Index place = (block.first + r) * steps_ + step;
        advance(worker.isa(), place, context.input(kBias).data, states.row(r), cells.row(r));
        if (every_step_) std::copy_n(states.row(r), hidden_, y.row(place));
      }
    }
    if (!every_step_) copy(states, y.row_range(block.first, block.rows));
  }

  // c = f c + i g, and h = o tanh(c). The gates are kept after their activations.
  void advance(Isa isa, Index place, const float* bias, float* h, float* c) {
    std::copy_n(h, hidden_, states_before_.row(place));
    std::copy_n(c, hidden_, cells_before_.row(place));
    simd::for_each(
        isa, hidden_,
        [=, n = hidden_, gates = gates_.row(place),
         squashed = squashed_cells_.row(place)](Index k) {
          const float i = gates[k] = simd::sigmoid(gates[k] + bias[k]);
          const float f = gates[n + k] = simd::sigmoid(gates[n + k] + bias[n + k]);
          const float g = gates[2 * n + k] = simd::tanh(gates[2 * n + k] + bias[2 * n + k]);
          const float o = gates[3 * n + k] = simd::sigmoid(gates[3 * n + k] + bias[3 * n + k]);
          c[k] = f * c[k] + i * g;
          squashed[k] = simd::tanh(c[k]);
          h[k] = o * squashed[k];
        });
  }

  void run_back(const BackwardContext& context, Block block, Worker& worker) {
    const ConstMatrixView dy = context.output_gradient();
    const MatrixView dh = worker.scratch(0, block.rows, hidden_);
    const MatrixView dc = worker.scratch(1, block.rows, hidden_);
    fill(dh, 0);
    fill(dc, 0);
    fill(gate_gradients_.view().row_range(block.first * steps_, block.rows * steps_), 0);
    for (Index turn = block.longest - 1; turn >= 0; --turn) {
      const Index step = step_at(turn, block.longest);
      for (Index r = 0; r < block.rows; ++r) {
        const Index row = block.first + r;
        const Index place = row * steps_ + step;
        if (!present_steps_.has_row(place)) continue;
        if (every_step_ || step == step_at(lengths_[row] - 1, lengths_[row])) {
          scale_into(worker.isa(), dh.row(r), dy.row(every_step_ ? place : row), 1, hidden_, true);
        }
        retreat(worker.isa(), place, dh.row(r), dc.row(r));
      }
      if (turn == 0) break;
      worker.multiply({step_of(gate_gradients_, block, step), context.input(kRecurrentWeight), dh,
                       false, true});
    }
  }

  // The gradients of one step's gates before their activations, and of the cell before that step.
  void retreat(Isa isa, Index place, const float* dh, float* dc) {
    const float* gates = gates_.row(place);
    const float* before = cells_before_.row(place);
    const float* squashed = squashed_cells_.row(place);
    simd::for_each(isa, hidden_, [=, n = hidden_, out = gate_gradients_.row(place)](Index k) {
      const float i = gates[k];
      const float f = gates[n + k];
      const float g = gates[2 * n + k];
      const float o = gates[3 * n + k];
      const float cell = dc[k] + dh[k] * o * (1 - squashed[k] * squashed[k]);
      out[k] = cell * g * i * (1 - i);
      out[n + k] = cell * before[k] * f * (1 - f);
      out[2 * n + k] = cell * i * (1 - g * g);
      out[3 * n + k] = dh[k] * squashed[k] * o * (1 - o);
      dc[k] = cell * f;
    });
  }

  Index steps_;
  Index hidden_;
  bool reverse_;
  bool every_step_;
  std::vector<Index> lengths_;
  Presence present_steps_;
  Matrix gates_;
  Matrix states_before_;
  Matrix cells_before_;
  Matrix squashed_cells_;
  Matrix gate_gradients_;
  Matrix spare_;
};

}  // namespace

Node lstm(Node steps, Node sequence, const LstmWeights& weights, const LstmOptions& options) {
  const std::vector inputs{steps, sequence, weights.input, weights.recurrent, weights.bias};
  require_dense("lstm", inputs);
  if (options.direction == Direction::both) {
    throw InputError("lstm: these weights serve one direction; concat the results of two calls");
  }
  const Shape shape = steps.shape();
  if (shape.per != Shape::Per::row || sequence.kind() != Node::Kind::dense_input ||
      sequence.cols() % shape.rows != 0) {
    fail_shapes("lstm", "it takes [batch x steps, features], and the input that holds those steps",
                {steps, sequence});
  }
  const Index hidden = weights.recurrent.shape().rows;
  if (weights.input.shape() != Shape{shape.cols, 4 * hidden} ||
      weights.recurrent.shape() != Shape{hidden, 4 * hidden} ||
      weights.bias.shape() != Shape{1, 4 * hidden}) {
    fail_shapes(
        "lstm",
        "the weights must be [features, 4 x hidden], [hidden, 4 x hidden] and [1, 4 x hidden]",
        {steps, weights.input, weights.recurrent, weights.bias});
  }
  return steps.graph().add(Lstm(shape.rows, hidden, options), inputs,
                           Shape::per_row(hidden, options.every_step ? shape.rows : 1));
}

Node lstm(const std::string& name, Node steps, Node sequence, Index hidden,
          const LstmOptions& options) {
  if (hidden < 1 || hidden > std::numeric_limits<Id>::max() / 4) {
    throw InputError(fmt::format("lstm: there cannot be {} hidden units", hidden));
  }
  if (options.direction == Direction::both) {
    return concat({lstm(name, steps, sequence, hidden, {Direction::forward, options.every_step}),
                   lstm(name, steps, sequence, hidden, {Direction::reverse, options.every_step})});
  }
  const std::string own =
      name + (options.direction == Direction::forward ? ".forward" : ".reverse");
  const double bound = 1 / std::sqrt(static_cast<double>(hidden));
  Graph& graph = steps.graph();
  const LstmWeights weights{graph.parameter(own + ".input_weight", steps.cols(), 4 * hidden, bound),
                            graph.parameter(own + ".recurrent_weight", hidden, 4 * hidden, bound),
                            graph.parameter(own + ".bias", 1, 4 * hidden, bound)};
  weights.bias.parameter().saved_shape = {4 * hidden};
  return lstm(steps, sequence, weights, options).named(own);
}

}  // namespace lacuna
