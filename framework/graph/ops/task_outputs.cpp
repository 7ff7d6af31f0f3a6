#include <lacuna/compute/arithmetic.h>
#include <lacuna/graph/onnx/translation.h>
#include <lacuna/graph/ops/task_block.h>

#include <algorithm>
#include <numeric>

namespace lacuna {
namespace {

// The inputs are those of a TaskBlock, with x again in the place of the labels.
class AllTaskOutputs final : public Op, public OnnxOp {
 public:
  explicit AllTaskOutputs(const TaskWeights& weights)
      : starts_(weights.starts),
        layers_(static_cast<int>(weights.tower.size())),
        nonlinearity_(weights.tower_nonlinearity) {}

  std::string describe() const override { return "all tasks"; }
  bool is_differentiable(int) const override { return false; }
  void backward(const BackwardContext&) override {}

  void forward(const ForwardContext& context) override {
    constexpr Index kFewRows = 4;  // up to here, packing the weights for oneDNN does not pay
    constexpr Index kTowerRows = 128;
    const ConstMatrixView x = context.input(TaskBlock::kX);
    const ConstMatrixView weight = context.input(TaskBlock::kWeight);
    const float* bias = context.input(TaskBlock::kBias).data;
    const MatrixView y = context.output();
    Executor& executor = context.executor();
    if (layers_ > 0) {
      const Index tasks = std::ssize(starts_) - 1;
      executor.for_each(tasks * ceil_div(x.rows, kTowerRows), [&](Index shard, Worker& worker) {
        const Index task = shard % tasks;
        const Index first = shard / tasks * kTowerRows;
        const Index rows = std::min(kTowerRows, x.rows - first);
        dot_outputs(context, run_tower(context, task, x.row_range(first, rows), worker),
                    {first, rows, starts_[task], starts_[task + 1] - starts_[task]}, worker);
      });
    } else if (x.rows <= kFewRows) {
      executor.for_ranges(y.cols, x.size() / 4, [&](Index begin, Index end, Worker& worker) {
        dot_outputs(context, x, {0, x.rows, begin, end - begin}, worker);
      });
    } else {
      executor.multiply({x, weight, y, false, true}, [&](const Tile& tile, Worker& worker) {
        for (Index r = 0; r < tile.rows; ++r) {
          scale_into(worker.isa(), tile.of(y).row(r), bias + tile.first_col, 1, tile.cols, true);
        }
      });
    }
  }

  OnnxTensor to_onnx(const OnnxContext& context) const override {
    OnnxBuilder& onnx = context.onnx();
    OnnxTensor x = context.input(TaskBlock::kX);
    if (layers_ == 0) {
      return onnx.op("Gemm",
                     {x, context.input(TaskBlock::kWeight), context.weights(TaskBlock::kBias, {})},
                     {{"transB", 1}});
    }
    // All towers run as one stack of products, in [tasks, batch, width].
    const Index tasks = std::ssize(starts_) - 1;
    for (int i = TaskBlock::kTower; i < context.input_count(); i += 2) {
      const Index width = context.weights(i + 1).cols;
      x = onnx.op("MatMul",
                  {x, context.weights(i, {tasks, context.weights(i).cols / width, width})});
      x = onnx.op("Add", {x, context.weights(i + 1, {tasks, 1, width})});
      x = onnx_activation(onnx, x, nonlinearity_.activation);
    }
    std::vector<Index> owners;
    for (Index task = 0; task < tasks; ++task) owners.resize(starts_[task + 1], task);
    const ConstMatrixView weight = context.weights(TaskBlock::kWeight);
    if (weight.rows != tasks) x = onnx.op("Gather", {x, onnx.integers(owners)});
    x = onnx.op("MatMul", {x, context.weights(TaskBlock::kWeight, {weight.rows, weight.cols, 1})});
    x = onnx.reshape(onnx.transpose(x, {1, 0, 2}), {0, weight.rows});
    return onnx.op("Add", {x, context.weights(TaskBlock::kBias, {})});
  }

 private:
  ConstMatrixView run_tower(const ForwardContext& context, Index task, ConstMatrixView x,
                            Worker& worker) const {
    for (int layer = 0; layer < layers_; ++layer) {
      const ConstMatrixView bias = context.input(TaskBlock::kTower + 2 * layer + 1);
      const float* weight = context.input(TaskBlock::kTower + 2 * layer).row(task);
      const MatrixView y = worker.scratch(layer % 2, x.rows, bias.cols);
      worker.multiply({x, {weight, x.cols, y.cols}, y});
      for (Index r = 0; r < y.rows; ++r) {
        nonlinearity_.forward(worker.isa(), {y.row(r), bias.row(task), y.row(r), nullptr, y.cols},
                              nullptr);
      }
      x = y;
    }
    return x;
  }

  static void dot_outputs(const ForwardContext& context, ConstMatrixView x, const Tile& tile,
                          Worker& worker) {
    const ConstMatrixView weight = context.input(TaskBlock::kWeight);
    const float* bias = context.input(TaskBlock::kBias).data;
    const MatrixView y = context.output().row_range(tile.first_row, tile.rows);
    for (Index output = tile.first_col; output < tile.first_col + tile.cols; ++output) {
      for (Index r = 0; r < x.rows; ++r) {
        y(r, output) = worker.kernels().dot(x.row(r), weight.row(output), x.cols) + bias[output];
      }
    }
  }

  std::vector<Index> starts_;
  int layers_;
  Nonlinearity nonlinearity_;
};

// Checks the shapes, fills in the default starts, and lists the inputs in a TaskBlock's order.
std::vector<Node> task_block_inputs(Node x, Node labels, TaskWeights& weights) {
  constexpr std::string_view kOp = "task_outputs";
  require_dense(kOp, {x, weights.weight, weights.bias});
  check_dropout(weights.tower_nonlinearity.dropout);
  if (x.shape() != Shape::per_row(x.cols())) {
    fail_shapes(kOp, "the input must have one row for each row of the batch", {x});
  }
  const Index outputs = weights.weight.shape().rows;
  std::vector<Index>& starts = weights.starts;
  if (starts.empty()) {
    starts.resize(outputs + 1);
    std::iota(starts.begin(), starts.end(), 0);
  }
  if (starts.front() != 0 || starts.back() != outputs ||
      std::ranges::adjacent_find(starts, std::greater_equal()) != starts.end()) {
    fail_shapes(kOp, "the tasks' starts must rise from 0 to the weight's rows", {weights.weight});
  }
  const Index tasks = std::ssize(starts) - 1;
  std::vector inputs{x, labels, weights.weight, weights.bias};
  Index width = x.cols();
  for (const auto& [weight, bias] : weights.tower) {
    if (bias.shape() != Shape{tasks, bias.cols()} ||
        weight.shape() != Shape{tasks, width * bias.cols()}) {
      fail_shapes(kOp, "a tower's layer must be [tasks, inputs x outputs] and [tasks, outputs]",
                  {x, weight, bias});
    }
    width = bias.cols();
    inputs.insert(inputs.end(), {weight, bias});
  }
  if (weights.weight.shape() != Shape{outputs, width} ||
      weights.bias.shape() != Shape{outputs, 1}) {
    fail_shapes(kOp, "the weight must be [outputs, inputs] and the bias [outputs, 1]",
                {x, weights.weight, weights.bias});
  }
  return inputs;
}

}  // namespace

void TaskBlock::route(const RouteContext& context) {
  const ColumnIndex& labels = context.labels(kLabels).by_task;
  for (int i = 0; i < context.input_count(); ++i) context.presence(i).add_reason(Reason::no_label);
  Presence& x = context.presence(kX);
  for (const Id row : labels.rows()) {
    if (x.splits_rows() || !x.has_row(row)) x.add_row(row);
  }
  for (int i = kWeight; i < context.input_count(); ++i) {
    Presence& parameter = context.presence(i);
    for (const Id task : labels.columns()) {
      const Index first = i < kTower ? first_output(task) : task;
      const Index count = i < kTower ? output_count(task) : 1;
      for (Index row = first; row < first + count; ++row) parameter.add_row(row);
    }
  }
}

void TermsByRow::combine(ConstMatrixView source, GradientTarget target, Executor& executor) const {
  if (sources_.empty() && target.accumulate) return;
  const MatrixView out = target.values;
  const Index row_cost = (std::ssize(sources_) / out.rows + 1) * out.cols / 4;
  executor.for_ranges(out.rows, row_cost, [&](Index begin, Index end, Worker& worker) {
    for (Index r = begin; r < end; ++r) {
      const RowSelection terms{sources_.data() + starts_[r], weights_.data() + starts_[r],
                               starts_[r + 1] - starts_[r]};
      worker.kernels().combine_rows(source, terms, out.row(r), target.accumulate);
    }
  });
}

Node task_outputs(Node x, Node labels, TaskWeights weights) {
  const std::vector<Node> inputs = task_block_inputs(x, labels, weights);
  if (labels.kind() != Node::Kind::labels || labels.cols() != std::ssize(weights.starts) - 1) {
    fail_shapes("task_outputs",
                "the labels must come from Graph::labels, with a column for each task",
                {labels, weights.weight});
  }
  Index widest = 0;
  for (Index task = 0; task < labels.cols(); ++task) {
    widest = std::max(widest, weights.starts[task + 1] - weights.starts[task]);
  }
  const Shape shape = Shape::per_label(labels.id(), widest);
  return weights.tower.empty() ? add_task_linear(inputs, weights, shape)
                               : add_task_towers(inputs, weights, shape);
}

Node all_task_outputs(Node x, TaskWeights weights) {
  const std::vector<Node> inputs = task_block_inputs(x, x, weights);
  return x.graph().add(AllTaskOutputs(weights), inputs, Shape::per_row(weights.starts.back()));
}

}  // namespace lacuna
