#include <lacuna/data/label_counts.h>

#include <algorithm>

namespace lacuna {

void LabelCounts::count(std::span<const Labels* const> heads, std::span<const Index> rows) {
  first_task_.assign(1, 0);
  for (const Labels* head : heads) first_task_.push_back(first_task_.back() + head->tasks());
  if (reduction_ == Reduction::tasks) {
    for (const Id task : counted_tasks_.members()) per_task_[task] = 0;
    counted_tasks_.reset(first_task_.back());
    per_task_.resize(first_task_.back());
  }
  total_ = 0;
  for (const Index row : rows) {
    Index labels = 0;
    for (Index head = 0; head < std::ssize(heads); ++head) {
      labels += count_row(*heads[head], row, first_task_[head]);
    }
    total_ += reduction_ == Reduction::rows ? std::min<Index>(labels, 1) : labels;
  }
}

Index LabelCounts::count_row(const Labels& labels, Index row, Index first_task) {
  if (labels.weights.empty() && reduction_ != Reduction::tasks) return labels.cells.row_size(row);
  Index count = 0;
  for (Index entry = labels.cells.starts[row]; entry < labels.cells.starts[row + 1]; ++entry) {
    if (labels.weight(entry) == 0) continue;
    ++count;
    if (reduction_ == Reduction::tasks) {
      const Index task = first_task + labels.cells.columns[entry];
      counted_tasks_.insert(task);
      ++per_task_[task];
    }
  }
  return count;
}

}  // namespace lacuna
