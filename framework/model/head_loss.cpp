#include <lacuna/graph/observed_labels.h>
#include <lacuna/model/head_loss.h>

namespace lacuna {
namespace {

// target(i, c) += factors[i] source(i, c)
void add_scaled_rows(Executor& executor, MatrixView target, ConstMatrixView source,
                     const float* factors) {
  executor.for_ranges(source.rows, source.cols, [&](Index begin, Index end, Worker& worker) {
    if (source.cols == 1) {
      simd::for_each(worker.isa(), end - begin,
                     [out = target.data + begin, in = source.data + begin,
                      factor = factors + begin](Index i) { out[i] += factor[i] * in[i]; });
      return;
    }
    for (Index i = begin; i < end; ++i) {
      for (Index c = 0; c < source.cols; ++c) target(i, c) += factors[i] * source(i, c);
    }
  });
}

class HeadLoss final : public Op {
 public:
  HeadLoss(const HeadSpec& spec, std::span<const Task> tasks) : spec_(&spec), tasks_(tasks) {}

  std::string describe() const override { return spec_->config.at("loss").at("type").text(); }

  void forward(const ForwardContext& context) override {
    constexpr Index kCostOfOutput = 16;
    constexpr Index kCostOfTask = 256;
    const ConstMatrixView outputs = context.input(0);
    const ObservedLabels& labels = context.labels(1);
    const std::span<const Id> present = labels.by_task.columns();
    targets_ = labels.values;
    slopes_.resize(outputs.rows, outputs.cols);
    if (outputs.cols > 1) fill(slopes_, 0);
    const auto evaluate = [&](Index begin, Index end, Worker& worker) {
      for (Index k = begin; k < end; ++k) {
        prefetch_tasks(present.first(end).subspan(k));
        const Task& task = tasks_[present[k]];
        const Tile tile{labels.by_task.start(k), labels.by_task.count(k), 0, task.outputs};
        const auto targets = std::span(targets_).subspan(tile.first_row, tile.rows);
        spec_->head->to_targets(task, targets);
        spec_->loss->evaluate(
            task, {worker.isa(),
                   tile.of(outputs),
                   {targets, std::span(labels.censors).subspan(tile.first_row, tile.rows)},
                   context.output().row(tile.first_row),
                   tile.of(slopes_.view())});
      }
    };
    const Index count = std::ssize(present);
    context.executor().for_ranges(count, kCostOfTask + outputs.size() * kCostOfOutput / count,
                                  evaluate);
  }

  void backward(const BackwardContext& context) override {
    add_scaled_rows(context.executor(), context.zeroed_gradient(0), slopes_,
                    context.output_gradient().data);
  }

 private:
  // Among many tasks each is a miss in the cache, and its state another behind that one.
  void prefetch_tasks(std::span<const Id> coming) const {
    constexpr std::size_t kAhead = 6;
    if (coming.size() <= 2 * kAhead) return;
    const Task& later = tasks_[coming[2 * kAhead]];
    __builtin_prefetch(&later.outputs);
    __builtin_prefetch(&later.loss_state);
    const Task& sooner = tasks_[coming[kAhead]];
    __builtin_prefetch(sooner.head_state.data());
    __builtin_prefetch(sooner.loss_state.data());
  }

  const HeadSpec* spec_;
  std::span<const Task> tasks_;
  std::vector<float> targets_;
  Matrix slopes_;
};

class WeighLosses final : public Op {
 public:
  std::string describe() const override { return "weigh"; }

  void forward(const ForwardContext& context) override {
    fill(context.output(), 0);
    add_scaled_rows(context.executor(), context.output(), context.input(0),
                    context.labels(1).scales.data());
  }

  void backward(const BackwardContext& context) override {
    add_scaled_rows(context.executor(), context.zeroed_gradient(0), context.output_gradient(),
                    context.labels(1).scales.data());
  }
};

}  // namespace

Node head_loss(Node outputs, Node labels, const HeadSpec& spec, std::span<const Task> tasks) {
  return outputs.graph().add(HeadLoss(spec, tasks), {outputs, labels},
                             outputs.shape().with_cols(1));
}

Node weigh_losses(Node losses, Node labels) {
  if (losses.shape() != Shape::per_label(labels.id(), 1)) {
    fail_shapes("weigh_losses", "there must be one loss for each label", {losses, labels});
  }
  return losses.graph().add(WeighLosses(), {losses, labels}, losses.shape());
}

}  // namespace lacuna
