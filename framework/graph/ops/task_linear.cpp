#include <lacuna/compute/prefetch.h>
#include <lacuna/graph/ops/row_sums.h>
#include <lacuna/graph/ops/task_block.h>

#include <algorithm>

namespace lacuna {
namespace {

// A linear head over many tasks. Each present output takes one of two paths, chosen from the mask:
// those labelled in many rows are packed into one oneDNN product, and the rest take a dot product
// for each label.
class TaskLinear final : public TaskBlock {
 public:
  using TaskBlock::TaskBlock;

  std::string describe() const override { return "task linear"; }

  void forward(const ForwardContext& context) override {
    const ConstMatrixView x = context.input(kX);
    const ConstMatrixView weight = context.input(kWeight);
    const float* bias = context.input(kBias).data;
    const MatrixView y = context.output();
    const Id* rows = context.labels(kLabels).by_task.rows().data();
    Executor& executor = context.executor();
    plan(context.labels(kLabels).by_task, x.rows);
    if (y.cols > 1) fill(y, 0);
    if (packed_count_ > 0) multiply_packed(x, weight, executor);

    const auto compute = [&](Index begin, Index end, Worker& worker) {
      float* dots = worker.scratch(0, 1, x.rows).data;
      const Index ahead = 2 * prefetch_distance(x.cols);
      for (Index k = begin; k < end; ++k) {
        if (k + ahead < end && outputs_[k + ahead].packed < 0) {
          prefetch_row(weight.row(outputs_[k + ahead].unit), x.cols);
          __builtin_prefetch(bias + outputs_[k + ahead].unit);
        }
        const Output& output = outputs_[k];
        const Id* labelled = rows + output.first_label;
        if (output.packed < 0) {
          worker.kernels().dot_rows(x, labelled, output.labels, weight.row(output.unit), dots);
        }
        for (Index i = 0; i < output.labels; ++i) {
          const float product = output.packed < 0 ? dots[i] : products_(labelled[i], output.packed);
          y(output.first_label + i, output.column) = product + bias[output.unit];
        }
      }
    };
    const Index count = std::ssize(outputs_);
    executor.for_ranges(count, (unpacked_terms_ * x.cols / 4 + y.size()) / count, compute);
  }

  void backward(const BackwardContext& context) override {
    const ConstMatrixView x = context.input(kX);
    const Id* rows = context.labels(kLabels).by_task.rows().data();
    Executor& executor = context.executor();
    spread_gradient(context.output_gradient(), rows);
    if (context.wants(kBias)) context.give_rows(kBias, bias_rows_);

    if (context.wants(kX)) {
      GradientTarget dx = context.gradient(kX);
      if (packed_count_ > 0) {
        executor.multiply({products_, packed_weight_, dx.values, false, false, dx.accumulate});
        dx.accumulate = true;
      }
      terms_by_row_.build(x.rows, [&](const auto& add) {
        for (const Output& output : outputs_) {
          for (Index i = 0; output.packed < 0 && i < output.labels; ++i) {
            add(rows[output.first_label + i], output.unit, terms_[output.first_term + i]);
          }
        }
      });
      terms_by_row_.combine(context.input(kWeight), dx, executor);
    }

    if (!context.wants(kWeight)) return;
    packed_gradient_.resize(packed_weight_.rows(), x.cols);
    if (packed_count_ > 0) executor.multiply({products_, x, packed_gradient_, true});
    weight_rows_.reset(x, executor);
    for (const Output& output : outputs_) {
      if (output.packed >= 0) {
        weight_rows_.add_stored(output.unit, packed_gradient_.row(output.packed));
      } else {
        weight_rows_.add_sum(output.unit, {rows + output.first_label,
                                           terms_.data() + output.first_term, output.labels});
      }
    }
    context.give_rows(kWeight, weight_rows_);
  }

 private:
  // A product does about this many multiply-adds in the time that a dot product does one.
  static constexpr Index kProductAdvantage = 5;
  static constexpr Index kFewestPackedRows = 16;
  // Packed outputs are padded to a multiple of this, which bounds the number of product shapes.
  static constexpr Index kPackedStep = 16;

  // One row of the weight whose task has labels.
  struct Output {
    Index unit;
    Index column;  // among its task's outputs
    Index first_label;
    Index labels;
    Index first_term;
    Index packed;  // its row in the packed weight, or -1
  };

  void plan(const ColumnIndex& labels, Index batch_rows) {
    const auto is_common = [&](Index count) { return count * kProductAdvantage >= batch_rows; };
    const std::span<const Id> tasks = labels.columns();
    Index common_terms = 0;
    for (Index k = 0; k < std::ssize(tasks); ++k) {
      if (is_common(labels.count(k))) common_terms += labels.count(k) * output_count(tasks[k]);
    }
    const bool pack = batch_rows >= kFewestPackedRows &&
                      common_terms * kProductAdvantage >= batch_rows * kPackedStep;
    outputs_.clear();
    packed_count_ = 0;
    unpacked_terms_ = 0;
    Index terms = 0;
    for (Index k = 0; k < std::ssize(tasks); ++k) {
      const Index count = labels.count(k);
      const bool packed = pack && is_common(count);
      for (Index column = 0; column < output_count(tasks[k]); ++column) {
        outputs_.push_back({first_output(tasks[k]) + column, column, labels.start(k), count, terms,
                            packed ? packed_count_++ : -1});
        terms += count;
        unpacked_terms_ += packed ? 0 : count;
      }
    }
    terms_.resize(terms);
  }

  void multiply_packed(ConstMatrixView x, ConstMatrixView weight, Executor& executor) {
    const Index padded = round_up(packed_count_, kPackedStep);
    packed_weight_.resize(padded, x.cols);
    fill(packed_weight_.view().row_range(packed_count_, padded - packed_count_), 0);
    const Index count = std::ssize(outputs_);
    executor.for_ranges(
        count, packed_count_ * x.cols / count, [&](Index begin, Index end, Worker&) {
          for (const Output& output : std::span(outputs_).subspan(begin, end - begin)) {
            if (output.packed < 0) continue;
            std::copy_n(weight.row(output.unit), x.cols, packed_weight_.row(output.packed));
          }
        });
    products_.resize(x.rows, padded);
    executor.multiply({x, packed_weight_, products_, false, true});
  }

  // Moves the labels' gradients to where each path reads them, and sums them for the bias.
  void spread_gradient(ConstMatrixView dy, const Id* rows) {
    if (packed_count_ > 0) fill(products_, 0);
    bias_rows_.present.clear();
    bias_rows_.values.resize(std::ssize(outputs_), 1);
    for (const Output& output : outputs_) {
      float sum = 0;
      for (Index i = 0; i < output.labels; ++i) {
        const Index label = output.first_label + i;
        const float gradient = dy(label, output.column);
        (output.packed < 0 ? terms_[output.first_term + i]
                           : products_(rows[label], output.packed)) = gradient;
        sum += gradient;
      }
      bias_rows_.values(std::ssize(bias_rows_.present), 0) = sum;
      bias_rows_.present.push_back(static_cast<Id>(output.unit));
    }
  }

  std::vector<Output> outputs_;
  Index packed_count_ = 0;
  Index unpacked_terms_ = 0;
  Matrix packed_weight_;
  Matrix products_;  // [batch, packed]: the outputs going forward, their gradients coming back
  Matrix packed_gradient_;
  std::vector<float> terms_;
  TermsByRow terms_by_row_;
  RowSums weight_rows_;
  StoredRows bias_rows_;
};

}  // namespace

Node add_task_linear(const std::vector<Node>& inputs, const TaskWeights& weights, Shape shape) {
  return inputs.front().graph().add(TaskLinear(weights.starts), inputs, shape);
}

}  // namespace lacuna
