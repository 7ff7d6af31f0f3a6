#include <lacuna/data/batcher.h>
#include <lacuna/graph/observed_labels.h>
#include <lacuna/graph/pass.h>
#include <lacuna/model/evaluation.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lacuna {
namespace {

HeadOutcomes reserve_outcomes(const SparseMatrix& labels, std::span<const Index> rows,
                              Index width) {
  HeadOutcomes outcomes{.starts = std::vector<Index>(labels.cols + 1)};
  for (const Index row : rows) {
    for (Index entry = labels.starts.at(row); entry < labels.starts.at(row + 1); ++entry) {
      ++outcomes.starts[labels.columns[entry] + 1];
    }
  }
  std::partial_sum(outcomes.starts.begin(), outcomes.starts.end(), outcomes.starts.begin());
  const Index count = outcomes.starts.back();
  outcomes.labels.resize(count);
  outcomes.censors.resize(count);
  outcomes.losses.resize(count);
  outcomes.outputs.resize(count, width);
  return outcomes;
}

void record_batch(Pass& pass, const ModelHead& head, std::vector<Index>& cursors,
                  HeadOutcomes& outcomes) {
  const ConstMatrixView losses = pass.value(head.losses);
  const ConstMatrixView outputs = pass.value(head.outputs);
  const ObservedLabels& labels = pass.labels(head.labels);
  for (Index k = 0; k < labels.by_task.column_count(); ++k) {
    const Index first = labels.by_task.start(k);
    const Index count = labels.by_task.count(k);
    Index& cursor = cursors[labels.by_task.columns()[k]];
    std::copy_n(&labels.values[first], count, &outcomes.labels[cursor]);
    std::copy_n(&labels.censors[first], count, &outcomes.censors[cursor]);
    std::copy_n(losses.row(first), count, &outcomes.losses[cursor]);
    std::copy_n(outputs.row(first), count * outputs.cols, outcomes.outputs.row(cursor));
    cursor += count;
  }
}

// For each label in the order of `outcomes`, whether its weight is above 0.
std::vector<bool> find_weighted(const Labels& labels, std::span<const Index> rows,
                                const HeadOutcomes& outcomes) {
  std::vector<bool> weighted(outcomes.starts.back(), true);
  if (labels.weights.empty()) return weighted;
  std::vector<Index> cursors = outcomes.starts;
  for (const Index row : rows) {
    for (Index entry = labels.cells.starts[row]; entry < labels.cells.starts[row + 1]; ++entry) {
      weighted[cursors[labels.cells.columns[entry]]++] = labels.weights[entry] != 0;
    }
  }
  return weighted;
}

// The weighted outcomes of one task, as those of a head with that task alone.
HeadOutcomes keep_weighted(const HeadOutcomes& all, Index task) {
  HeadOutcomes kept{.outputs = Matrix(all.labels_of(task).size(), all.outputs.cols())};
  for (Index i = all.starts[task]; i < all.starts[task + 1]; ++i) {
    if (!all.weighted[i]) continue;
    std::copy_n(all.outputs.row(i), all.outputs.cols(), kept.outputs.row(std::ssize(kept.labels)));
    kept.labels.push_back(all.labels[i]);
    kept.censors.push_back(all.censors[i]);
  }
  kept.starts = {0, std::ssize(kept.labels)};
  return kept;
}

// A label of weight 0 is scored like any other. But it is missing for training, of which the choice
// of the epoch is a part, so the relative errors leave it out. Returns how many labels each has.
std::vector<Index> assess_head(const ModelHead& head, const HeadOutcomes& outcomes,
                               Executor& executor, MeanFilter filter, Evaluation& evaluation) {
  constexpr Index kCostOfLabel = 256;
  const Index tasks = std::ssize(head.tasks);
  HeadScores& scores = evaluation.scores.heads.emplace_back(HeadScores{head.spec.name});
  scores.tasks.resize(tasks);
  std::vector<std::optional<double>>& errors = evaluation.relative_errors.emplace_back(tasks);
  std::vector<Index> counts(tasks);
  const auto assess = [&](Index begin, Index end, Worker&) {
    for (Index t = begin; t < end; ++t) {
      const Task& task = head.tasks[t];
      const TaskLabels labels = outcomes.labels_of(t);
      Assessment result =
          head.spec.head->assess(task, outcomes.outputs_of(t, task.outputs), labels);
      result.scores.task = task.name;
      result.scores.labels = labels.size();
      result.scores.censored = labels.size() - std::ranges::count(labels.censors, Censor::exact);
      if (task.training_labels < filter.min_training_labels) result.scores.support = 0;
      scores.tasks[t] = std::move(result.scores);
      if (task.training_labels == 0) continue;
      errors[t] = result.relative_error;
      counts[t] = std::count(outcomes.weighted.begin() + outcomes.starts[t],
                             outcomes.weighted.begin() + outcomes.starts[t + 1], true);
      if (counts[t] == labels.size()) continue;
      const HeadOutcomes kept = keep_weighted(outcomes, t);
      errors[t] = head.spec.head->assess(task, kept.outputs_of(0, task.outputs), kept.labels_of(0))
                      .relative_error;
    }
  };
  executor.for_ranges(tasks, (outcomes.starts.back() / tasks + 1) * kCostOfLabel, assess);
  return counts;
}

struct RunningMean {
  double sum = 0;
  double weights = 0;

  void add(double value, double weight) {
    sum += weight * value;
    weights += weight;
  }
  std::optional<double> value() const {
    return weights > 0 ? std::optional(sum / weights) : std::nullopt;
  }
};

}  // namespace

TaskLabels HeadOutcomes::labels_of(Index task) const {
  const Index count = starts[task + 1] - starts[task];
  return {std::span(labels).subspan(starts[task], count),
          std::span(censors).subspan(starts[task], count)};
}

ConstMatrixView HeadOutcomes::outputs_of(Index task, Index width) const {
  return {outputs.row(starts[task]), starts[task + 1] - starts[task], width, outputs.cols()};
}

std::vector<HeadOutcomes> collect_outcomes(const Model& model, const Dataset& dataset,
                                           std::span<const Index> rows, Executor& executor) {
  constexpr Index kBatchRows = 256;
  const std::span<const ModelHead> heads = model.heads();
  if (dataset.labels.size() != heads.size()) throw InputError("scoring needs labels for each head");
  std::vector<HeadOutcomes> outcomes;
  std::vector<std::vector<Index>> cursors;
  for (std::size_t h = 0; h < heads.size(); ++h) {
    outcomes.push_back(reserve_outcomes(dataset.labels[h].cells, rows, heads[h].outputs.cols()));
    outcomes.back().weighted = find_weighted(dataset.labels[h], rows, outcomes.back());
    cursors.push_back(outcomes.back().starts);
  }
  Pass pass(model.graph(), executor);
  Batcher batcher(dataset, Batcher::Take::unweighted_labels);
  for (Index first = 0; first < std::ssize(rows); first += kBatchRows) {
    pass.feed(batcher.gather(rows.subspan(first, std::min(kBatchRows, std::ssize(rows) - first))));
    for (std::size_t h = 0; h < heads.size(); ++h)
      record_batch(pass, heads[h], cursors[h], outcomes[h]);
  }
  return outcomes;
}

Evaluation evaluate(const Model& model, const Dataset& dataset, std::span<const Index> rows,
                    Executor& executor, MeanFilter filter) {
  return assess_outcomes(model.heads(), collect_outcomes(model, dataset, rows, executor), executor,
                         filter);
}

Evaluation assess_outcomes(std::span<const ModelHead> heads, std::vector<HeadOutcomes> outcomes,
                           Executor& executor, MeanFilter filter) {
  Evaluation evaluation{.scores = {.min_labels = filter.min_labels},
                        .outcomes = std::move(outcomes)};
  RunningMean loss;
  RunningMean mean_error;
  for (std::size_t h = 0; h < heads.size(); ++h) {
    const HeadOutcomes& own = evaluation.outcomes[h];
    const std::vector<Index> counts = assess_head(heads[h], own, executor, filter, evaluation);
    for (std::size_t i = 0; i < own.weighted.size(); ++i) {
      if (own.weighted[i]) loss.add(own.losses[i], 1);
    }
    for (std::size_t t = 0; t < counts.size(); ++t) {
      const std::optional<double> error = evaluation.relative_errors[h][t];
      if (!error) continue;
      // A task's error is uncertain by the root of its labels, and a wild one must not dominate.
      mean_error.add(*error <= 1 ? *error : 2 - 1 / *error,
                     std::sqrt(static_cast<double>(counts[t])));
    }
  }
  evaluation.loss = loss.value();
  evaluation.error = mean_error.value();
  return evaluation;
}

}  // namespace lacuna
