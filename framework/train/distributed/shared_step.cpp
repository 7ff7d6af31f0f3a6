#include <lacuna/train/distributed/shared_step.h>

#include <numeric>

namespace lacuna {
namespace {

constexpr Id kEndOfTasks = -1;

std::vector<Parameter*> repeated(std::span<Parameter* const> parameters, Index times) {
  std::vector<Parameter*> all;
  for (Index i = 0; i < times; ++i) all.insert(all.end(), parameters.begin(), parameters.end());
  return all;
}

}  // namespace

SharedStep::SharedStep(const Dataset& dataset, std::span<Parameter* const> parameters, Index sets,
                       Collective& ranks, Executor& executor)
    : dataset_(&dataset),
      ranks_(&ranks),
      executor_(&executor),
      exchange_(repeated(parameters, sets), ranks, executor),
      masks_(dataset.labels.size()) {}

void SharedStep::start(std::span<const Index> batch, LabelCounts& counts) {
  const Share share{ranks_->rank(), ranks_->size()};
  rows_ = share.local(batch);
  places_.clear();
  for (Index place = 0; place < std::ssize(batch); ++place) {
    if (share.owns(batch[place])) places_.push_back(place);
  }
  losses_.clear();

  std::vector<const Labels*> heads;
  for (std::size_t h = 0; h < masks_.size(); ++h) {
    masks_[h].cells.clear();
    masks_[h].cells.cols = dataset_->labels[h].tasks();
    heads.push_back(&masks_[h]);
  }
  for (const std::vector<Id>& list : ranks_->all_gather(list_labelled_tasks())) {
    std::size_t head = 0;
    for (const Id task : list) {
      if (task != kEndOfTasks) {
        masks_[head].cells.push(task, 0);
        continue;
      }
      masks_[head].cells.end_row();
      head = (head + 1) % masks_.size();
    }
  }
  std::vector<Index> all_rows(batch.size());
  std::iota(all_rows.begin(), all_rows.end(), 0);
  counts.count(heads, all_rows);
}

// For each row, and within it for each head, the tasks that have a training label.
std::vector<Id> SharedStep::list_labelled_tasks() const {
  std::vector<Id> list;
  for (const Index row : rows_) {
    for (const Labels& labels : dataset_->labels) {
      for (Index entry = labels.cells.starts[row]; entry < labels.cells.starts[row + 1]; ++entry) {
        if (labels.weight(entry) != 0) list.push_back(labels.cells.columns[entry]);
      }
      list.push_back(kEndOfTasks);
    }
  }
  return list;
}

void SharedStep::note_losses(Index head, const ObservedLabels& labels, const float* losses) {
  const ColumnIndex& tasks = labels.by_task;
  for (Index k = 0; k < tasks.column_count(); ++k) {
    const float* first = losses + tasks.start(k);
    losses_.push_back({static_cast<Id>(head), tasks.columns()[k], tasks.count(k),
                       std::reduce(first, first + tasks.count(k), 0.0)});
  }
}

double SharedStep::sum_losses(double objective, std::span<HeadTally> tallies) {
  for (const std::vector<TaskLoss>& losses : ranks_->all_gather(losses_)) {
    for (const TaskLoss& loss : losses) tallies[loss.head].add(loss.task, loss.labels, loss.sum);
  }
  const std::vector<double> objectives = ranks_->all_gather_one(objective);
  return std::accumulate(objectives.begin(), objectives.end(), 0.0);
}

void SharedStep::sum(std::span<std::vector<GradientSum>> sets) {
  std::vector<Gradient> own;
  for (const std::vector<GradientSum>& set : sets) {
    for (const GradientSum& part : set) own.push_back(part.gradient());
  }
  auto total = exchange_.sum(own).begin();
  for (std::vector<GradientSum>& set : sets) {
    for (GradientSum& part : set) {
      part.clear();
      part.add(*total++, *executor_);
    }
  }
}

}  // namespace lacuna
