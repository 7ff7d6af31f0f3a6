#include <lacuna/train/distributed/share.h>
#include <lacuna/train/distributed/shared_evaluation.h>

#include <algorithm>

namespace lacuna {
namespace {

// Joins the ranks' lists, which have `width` items for each label: by task, and then by rank.
template <class T>
std::vector<T> gather_by_task(const std::vector<T>& own, Index width,
                              const std::vector<std::vector<Index>>& starts, Collective& ranks) {
  const std::vector<std::vector<T>> lists = ranks.all_gather(own);
  std::vector<T> joined;
  for (std::size_t task = 0; task + 1 < starts.front().size(); ++task) {
    for (std::size_t r = 0; r < lists.size(); ++r) {
      joined.insert(joined.end(), lists[r].begin() + starts[r][task] * width,
                    lists[r].begin() + starts[r][task + 1] * width);
    }
  }
  return joined;
}

HeadOutcomes gather_outcomes(const HeadOutcomes& own, Collective& ranks) {
  const std::vector<std::vector<Index>> starts = ranks.all_gather(own.starts);
  HeadOutcomes all{.starts = std::vector<Index>(own.starts.size())};
  for (const std::vector<Index>& list : starts) {
    for (std::size_t task = 0; task < list.size(); ++task) all.starts[task] += list[task];
  }
  all.labels = gather_by_task(own.labels, 1, starts, ranks);
  all.censors = gather_by_task(own.censors, 1, starts, ranks);
  all.losses = gather_by_task(own.losses, 1, starts, ranks);
  const std::vector<char> weighted =
      gather_by_task(std::vector<char>(own.weighted.begin(), own.weighted.end()), 1, starts, ranks);
  all.weighted.assign(weighted.begin(), weighted.end());

  const std::span<const float> outputs = own.outputs.values();
  const Index width = own.outputs.cols();
  all.outputs.resize(all.starts.back(), width);
  std::ranges::copy(
      gather_by_task(std::vector(outputs.begin(), outputs.end()), width, starts, ranks),
      all.outputs.data());
  return all;
}

}  // namespace

Evaluation evaluate_across(Collective* ranks, const Model& model, const Dataset& share,
                           std::span<const Index> rows, Executor& executor, MeanFilter filter) {
  if (ranks == nullptr) return evaluate(model, share, rows, executor, filter);
  std::vector<HeadOutcomes> outcomes =
      collect_outcomes(model, share, Share{ranks->rank(), ranks->size()}.local(rows), executor);
  for (HeadOutcomes& head : outcomes) head = gather_outcomes(head, *ranks);
  return assess_outcomes(model.heads(), std::move(outcomes), executor, filter);
}

}  // namespace lacuna
