#include <lacuna/train/tally.h>

#include <algorithm>
#include <numeric>

namespace lacuna {

void HeadTally::start_epoch() {
  std::ranges::fill(loss_sums_, 0);
  std::ranges::fill(labels_, 0);
}

void HeadTally::add(const ObservedLabels& labels, const float* losses) {
  const std::span<const Id> tasks = labels.by_task.columns();
  for (Index k = 0; k < std::ssize(tasks); ++k) {
    const float* first = losses + labels.by_task.start(k);
    const Index count = labels.by_task.count(k);
    add(tasks[k], count, std::reduce(first, first + count, 0.0));
  }
}

void HeadTally::add(Id task, Index labels, double loss_sum) {
  loss_sums_[task] += loss_sum;
  labels_[task] += labels;
  present_.insert(task);
}

Index HeadTally::labels() const {
  return std::accumulate(labels_.begin(), labels_.end(), Index{0});
}

std::optional<double> HeadTally::loss(Index task) const {
  if (labels_[task] == 0) return std::nullopt;
  return loss_sums_[task] / static_cast<double>(labels_[task]);
}

std::optional<double> HeadTally::loss() const {
  const Index count = labels();
  if (count == 0) return std::nullopt;
  return std::accumulate(loss_sums_.begin(), loss_sums_.end(), 0.0) / static_cast<double>(count);
}

void HeadTally::archive(Archive& archive, const std::string& name) {
  archive.array("epoch/losses/" + name, loss_sums_);
  archive.array("epoch/labels/" + name, labels_);
}

}  // namespace lacuna
