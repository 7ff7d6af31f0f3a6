#include <lacuna/model/head_loss.h>
#include <lacuna/train/batch_gradients.h>
#include <lacuna/train/distributed/shared_step.h>
#include <lacuna/train/optimizer.h>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lacuna {

BatchGradients::BatchGradients(Model& model, const Dataset& dataset, TaskBalancer& balancer,
                               Reduction reduction, Index part_rows, Executor& executor)
    : model_(&model),
      balancer_(&balancer),
      executor_(&executor),
      part_rows_(part_rows),
      batcher_(dataset),
      pass_(model.graph(), executor),
      counts_(reduction) {
  for (const ModelHead& head : model.heads()) {
    const Node balanced = balancer.balance(head);
    objectives_.push_back(balanced == head.losses
                              ? head.objective
                              : weigh_losses(balanced, head.labels).named(head.objective.name()));
    tallies_.emplace_back(std::ssize(head.tasks));
  }
  model.graph().minimize(objectives_);
  for (const Labels& labels : dataset.labels) labels_.push_back(&labels);
  for (const Parameter* parameter : model.graph().parameters())
    total_.emplace_back(parameter->layout());
  if (balancer.separates_heads()) by_head_.assign(objectives_.size(), total_);
}

BatchGradients::BatchGradients(BatchGradients&&) noexcept = default;
BatchGradients::~BatchGradients() = default;

void BatchGradients::join(Collective& ranks, const Dataset& share) {
  shared_ =
      std::make_unique<SharedStep>(share, model_->graph().parameters(),
                                   std::max<Index>(1, std::ssize(by_head_)), ranks, *executor_);
}

std::span<Gradient> BatchGradients::compute(std::span<const Index> rows, Index step) {
  objective_ = 0;
  for (HeadTally& tally : tallies_) tally.start_step();
  if (shared_) return compute_across_ranks(rows, step);
  counts_.count(labels_, rows);
  if (std::ssize(rows) <= part_rows_ && by_head_.empty()) {
    forward(rows, 0, step);
    return pass_.backward();
  }
  compute_parts(rows, step);
  return combine_parts(step);
}

std::span<Gradient> BatchGradients::compute_across_ranks(std::span<const Index> batch, Index step) {
  shared_->start(batch, counts_);
  const std::span<const Index> rows = shared_->rows();
  const bool is_one_part = !rows.empty() && std::ssize(rows) <= part_rows_ && by_head_.empty();
  if (is_one_part) {
    forward(rows, 0, step);
  } else {
    compute_parts(rows, step);
  }
  objective_ = shared_->sum_losses(objective_, tallies_);
  if (by_head_.empty()) return shared_->sum(is_one_part ? pass_.backward() : combine_parts(step));
  shared_->sum(std::span(by_head_));  // a balancer must see the gradients of the whole batch
  return combine_parts(step);
}

void BatchGradients::compute_parts(std::span<const Index> rows, Index step) {
  for (GradientSum& sum : total_) sum.clear();
  for (std::vector<GradientSum>& sums : by_head_) {
    for (GradientSum& sum : sums) sum.clear();
  }
  for (Index first = 0; first < std::ssize(rows); first += part_rows_) {
    forward(rows.subspan(first, std::min(part_rows_, std::ssize(rows) - first)), first, step);
    if (by_head_.empty()) accumulate(pass_.backward(), total_);
    for (std::size_t h = 0; h < by_head_.size(); ++h)
      accumulate(pass_.backward(objectives_[h]), by_head_[h]);
  }
}

std::span<Gradient> BatchGradients::combine_parts(Index step) {
  if (!by_head_.empty()) {
    balancer_->combine(by_head_, total_, model_->graph().random().fork("balancer").fork(step),
                       *executor_);
  }
  gradients_.clear();
  for (const GradientSum& sum : total_) gradients_.push_back(sum.gradient());
  return gradients_;
}

void BatchGradients::forward(std::span<const Index> rows, Index first_place, Index step) {
  places_.resize(rows.size());
  std::iota(places_.begin(), places_.end(), first_place);
  if (shared_) std::copy_n(&shared_->places()[first_place], rows.size(), places_.begin());
  pass_.feed(batcher_.gather(rows));
  objective_ += pass_.forward({.step = step, .counts = &counts_, .places = places_});
  if (!std::isfinite(objective_)) fail_non_finite(step);
  for (std::size_t h = 0; h < tallies_.size(); ++h) {
    const ModelHead& head = model_->heads()[h];
    const ObservedLabels& labels = pass_.labels(head.labels);
    if (labels.size() == 0) continue;
    if (shared_) {
      shared_->note_losses(static_cast<Index>(h), labels, pass_.value(head.losses).data);
    } else {
      tallies_[h].add(labels, pass_.value(head.losses).data);
    }
  }
}

void BatchGradients::accumulate(std::span<const Gradient> gradients,
                                std::vector<GradientSum>& sums) {
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i].add(gradients[i], *executor_);
}

void BatchGradients::fail_non_finite(Index step) {
  // If every term is finite and only their sum is not, the largest is to blame.
  std::string culprit;
  float largest = -1;
  for (std::size_t h = 0; h < objectives_.size() && std::isfinite(largest); ++h) {
    const ModelHead& head = model_->heads()[h];
    const ColumnIndex& labels = pass_.labels(head.labels).by_task;
    const ConstMatrixView terms = pass_.value(objectives_[h]);
    for (Index k = 0; k < labels.column_count(); ++k) {
      for (Index i = labels.start(k); i < labels.start(k + 1) && std::isfinite(largest); ++i) {
        if (std::abs(terms(i, 0)) <= largest) continue;
        largest = std::abs(terms(i, 0));
        culprit = head.tasks[labels.columns()[k]].name;
      }
    }
  }
  throw NonFinite(
      fmt::format("step {}: the loss of the task {} is not finite; lower the learning "
                  "rate, or look for extreme features and labels",
                  step + 1, quote(culprit)));
}

}  // namespace lacuna
