#include <lacuna/compute/arithmetic.h>
#include <lacuna/graph/ops/task_block.h>

#include <algorithm>

namespace lacuna {
namespace {

// A private tower for each task, run on that task's labelled rows. All towers share one parallel
// region, in which a thread takes one task from its input to its output.
class TaskTowers final : public TaskBlock {
 public:
  explicit TaskTowers(const TaskWeights& weights)
      : TaskBlock(weights.starts),
        nonlinearity_(weights.tower_nonlinearity),
        layers_(weights.tower.size()) {}

  std::string describe() const override { return "task towers, " + nonlinearity_.describe(); }

  void forward(const ForwardContext& context) override {
    plan(context);
    fill(context.output(), 0);
    context.executor().for_each(std::ssize(towers_), [&](Index k, Worker& worker) {
      forward_tower(context, towers_[k], worker);
    });
  }

  void backward(const BackwardContext& context) override {
    const ConstMatrixView x = context.input(kX);
    const std::span<const Id> tasks = context.labels(kLabels).by_task.columns();
    for (int layer = 0; layer < std::ssize(layers_); ++layer) {
      prepare(layers_[layer].weight_rows, tasks, context.input(weight_input(layer)).cols);
      prepare(layers_[layer].bias_rows, tasks, context.input(weight_input(layer) + 1).cols);
    }
    prepare(weight_rows_, output_units_, context.input(kWeight).cols);
    prepare(bias_rows_, output_units_, 1);
    dx_.resize(padded_rows_, context.wants(kX) ? x.cols : 0);
    context.executor().for_each(
        std::ssize(towers_), [&](Index k, Worker& worker) { backward_tower(context, k, worker); });

    const auto give = [&](int input, const StoredRows& rows) {
      if (context.wants(input)) context.give_rows(input, rows);
    };
    give(kWeight, weight_rows_);
    give(kBias, bias_rows_);
    for (int layer = 0; layer < std::ssize(layers_); ++layer) {
      give(weight_input(layer), layers_[layer].weight_rows);
      give(weight_input(layer) + 1, layers_[layer].bias_rows);
    }
    if (!context.wants(kX)) return;
    terms_by_row_.build(x.rows, [&](const auto& add) {
      for (const Tower& tower : towers_) {
        for (Index i = 0; i < std::ssize(tower.rows); ++i) add(tower.rows[i], tower.first + i, 1);
      }
    });
    terms_by_row_.combine(dx_, context.gradient(kX), context.executor());
  }

 private:
  struct Tower {
    Index task;
    std::span<const Id> rows;
    Index first_label;
    Index first_output;  // among the present outputs
    Index first;         // row in the layers' buffers
    Index padded;        // rows there; padding bounds the number of product shapes

    MatrixView part_of(Matrix& buffer) const { return buffer.view().row_range(first, padded); }
  };

  struct Layer {
    Matrix output;
    Matrix slopes;
    StoredRows weight_rows;
    StoredRows bias_rows;
  };

  static int weight_input(int layer) { return kTower + 2 * layer; }

  static void prepare(StoredRows& rows, std::span<const Id> units, Index width) {
    rows.present.assign(units.begin(), units.end());
    rows.values.resize(std::ssize(units), width);
  }

  void plan(const ForwardContext& context) {
    const ColumnIndex& labels = context.labels(kLabels).by_task;
    towers_.clear();
    output_units_.clear();
    padded_rows_ = 0;
    for (Index k = 0; k < labels.column_count(); ++k) {
      const Index task = labels.columns()[k];
      const Index count = labels.count(k);
      const Index padded = round_up(count, count <= 64 ? 4 : (count <= 512 ? 16 : 128));
      towers_.push_back({task, labels.rows().subspan(labels.start(k), count), labels.start(k),
                         std::ssize(output_units_), padded_rows_, padded});
      padded_rows_ += padded;
      for (Index j = 0; j < output_count(task); ++j) {
        output_units_.push_back(static_cast<Id>(first_output(task) + j));
      }
    }
    const bool slopes = context.training() && nonlinearity_.needs_slopes();
    for (int layer = 0; layer < std::ssize(layers_); ++layer) {
      const Index width = context.input(weight_input(layer) + 1).cols;
      layers_[layer].output.resize(padded_rows_, width);
      layers_[layer].slopes.resize(padded_rows_, slopes ? width : 0);
    }
  }

  static ConstMatrixView gather_rows(ConstMatrixView x, const Tower& tower, Worker& worker) {
    const MatrixView gathered = worker.scratch(0, tower.padded, x.cols);
    const Index count = std::ssize(tower.rows);
    for (Index i = 0; i < count; ++i) std::copy_n(x.row(tower.rows[i]), x.cols, gathered.row(i));
    fill(gathered.row_range(count, tower.padded - count), 0);
    return gathered;
  }

  void forward_tower(const ForwardContext& context, const Tower& tower, Worker& worker) {
    const bool training = context.training();
    ConstMatrixView x = gather_rows(context.input(kX), tower, worker);
    for (int layer = 0; layer < std::ssize(layers_); ++layer) {
      const MatrixView y = tower.part_of(layers_[layer].output);
      const MatrixView slopes = tower.part_of(layers_[layer].slopes);
      const float* bias = context.input(weight_input(layer) + 1).row(tower.task);
      worker.multiply({x, {context.input(weight_input(layer)).row(tower.task), x.cols, y.cols}, y});
      for (Index i = 0; i < std::ssize(tower.rows); ++i) {
        const Random draws = training && nonlinearity_.dropout > 0
                                 ? context.random(tower.rows[i]).fork(tower.task).fork(layer)
                                 : Random();
        nonlinearity_.forward(worker.isa(), {y.row(i), bias, y.row(i), slopes.row(i), y.cols},
                              training ? &draws : nullptr);
      }
      x = y;
    }
    const MatrixView y = context.output();
    for (Index j = 0; j < output_count(tower.task); ++j) {
      const float* weight = context.input(kWeight).row(first_output(tower.task) + j);
      const float bias = context.input(kBias)(first_output(tower.task) + j, 0);
      for (Index i = 0; i < std::ssize(tower.rows); ++i) {
        y(tower.first_label + i, j) = worker.kernels().dot(x.row(i), weight, x.cols) + bias;
      }
    }
  }

  // Stores the output layer's gradients, and returns the gradient of the last hidden layer.
  MatrixView backward_output(const BackwardContext& context, const Tower& tower, Worker& worker) {
    const ConstMatrixView dy = context.output_gradient();
    const ConstMatrixView hidden = tower.part_of(layers_.back().output);
    const MatrixView dh = worker.scratch(1, tower.padded, hidden.cols);
    fill(dh, 0);
    for (Index j = 0; j < output_count(tower.task); ++j) {
      const float* weight = context.input(kWeight).row(first_output(tower.task) + j);
      float* dw = weight_rows_.values.row(tower.first_output + j);
      float db = 0;
      for (Index i = 0; i < std::ssize(tower.rows); ++i) {
        const float gradient = dy(tower.first_label + i, j);
        scale_into(worker.isa(), dh.row(i), weight, gradient, hidden.cols, true);
        scale_into(worker.isa(), dw, hidden.row(i), gradient, hidden.cols, i > 0);
        db += gradient;
      }
      bias_rows_.values(tower.first_output + j, 0) = db;
    }
    return dh;
  }

  void backward_tower(const BackwardContext& context, Index k, Worker& worker) {
    const Tower& tower = towers_[k];
    MatrixView dz = backward_output(context, tower, worker);
    int spare_scratch = 2;
    for (auto layer = static_cast<int>(layers_.size()) - 1; layer >= 0; --layer) {
      Layer& buffers = layers_[layer];
      nonlinearity_.backward(worker.isa(), buffers.output.row(tower.first),
                             buffers.slopes.row(tower.first), dz.data, dz.data,
                             std::ssize(tower.rows) * dz.cols);
      worker.kernels().sum_rows(dz, buffers.bias_rows.values.row(k), false);
      const ConstMatrixView x = layer == 0 ? gather_rows(context.input(kX), tower, worker)
                                           : tower.part_of(layers_[layer - 1].output);
      if (context.wants(weight_input(layer))) {
        worker.multiply({x, dz, {buffers.weight_rows.values.row(k), x.cols, dz.cols}, true});
      }
      if (layer == 0 && !context.wants(kX)) return;
      const MatrixView dx =
          layer == 0 ? tower.part_of(dx_) : worker.scratch(spare_scratch, x.rows, x.cols);
      const float* weight = context.input(weight_input(layer)).row(tower.task);
      worker.multiply({dz, {weight, x.cols, dz.cols}, dx, false, true});
      dz = dx;
      spare_scratch = 3 - spare_scratch;
    }
  }

  Nonlinearity nonlinearity_;
  std::vector<Layer> layers_;
  std::vector<Tower> towers_;
  std::vector<Id> output_units_;
  Index padded_rows_ = 0;
  StoredRows weight_rows_;
  StoredRows bias_rows_;
  Matrix dx_;
  TermsByRow terms_by_row_;
};

}  // namespace

Node add_task_towers(const std::vector<Node>& inputs, const TaskWeights& weights, Shape shape) {
  return inputs.front().graph().add(TaskTowers(weights), inputs, shape);
}

}  // namespace lacuna
