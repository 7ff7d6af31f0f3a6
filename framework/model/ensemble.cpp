#include <lacuna/model/ensemble.h>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lacuna {
namespace {

void require_same_tasks(const Model& first, const Model& other, Index number) {
  const auto fail = [&](const std::string& problem) {
    throw InputError(
        fmt::format("model {} cannot be averaged with the first: {}", number, problem));
  };
  if (first.heads().size() != other.heads().size()) fail("it has other heads");
  for (std::size_t h = 0; h < first.heads().size(); ++h) {
    const ModelHead& a = first.heads()[h];
    const ModelHead& b = other.heads()[h];
    if (!a.spec.predicts_like(b.spec))
      fail(fmt::format("its head {} has another type or other options", quote(b.spec.name)));
    if (!std::ranges::equal(a.tasks, b.tasks, [](const Task& s, const Task& t) {
          return s.name == t.name && s.classes == t.classes;
        })) {
      fail(fmt::format("its head {} has other tasks or classes, or has them in another order",
                       quote(b.spec.name)));
    }
  }
}

void recompute_losses(const ModelHead& head, Index t, HeadOutcomes& outcomes, Isa isa) {
  const Task& task = head.tasks[t];
  const TaskLabels labels = outcomes.labels_of(t);
  std::vector<float> targets(labels.values.begin(), labels.values.end());
  head.spec.head->to_targets(task, targets);
  Matrix unused_gradients(labels.size(), task.outputs);
  head.spec.loss->evaluate(task, {isa,
                                  outcomes.outputs_of(t, task.outputs),
                                  {targets, labels.censors},
                                  &outcomes.losses[outcomes.starts[t]],
                                  unused_gradients});
}

}  // namespace

Ensemble::Ensemble(std::span<const Model> members) : members_(members) {
  if (members.empty()) throw InputError("an ensemble needs one or more models");
  heads_.assign(members.front().heads().begin(), members.front().heads().end());
  for (Index m = 1; m < std::ssize(members); ++m) {
    require_same_tasks(members.front(), members[m], m + 1);
    for (std::size_t h = 0; h < heads_.size(); ++h) {
      for (std::size_t t = 0; t < heads_[h].tasks.size(); ++t) {
        Task& task = heads_[h].tasks[t];
        if (task.training_labels > 0) continue;
        task.head_state = members[m].heads()[h].tasks[t].head_state;
        task.training_labels = members[m].heads()[h].tasks[t].training_labels;
      }
    }
  }
}

std::vector<Index> Ensemble::voters(Index head, Index task) const {
  const bool is_trained = heads_[head].tasks[task].training_labels > 0;
  std::vector<Index> voters;
  for (Index m = 0; m < std::ssize(members_); ++m) {
    if (!is_trained || members_[m].heads()[head].tasks[task].training_labels > 0)
      voters.push_back(m);
  }
  return voters;
}

void Ensemble::average(Index head, Index task, FunctionRef<ConstMatrixView(Index)> outputs_of,
                       MatrixView outputs) const {
  std::vector<MemberOutputs> given;
  for (const Index m : voters(head, task))
    given.push_back({&members_[m].heads()[head].tasks[task], outputs_of(m)});
  if (given.size() == 1) {
    copy(given.front().outputs, outputs);
  } else {
    heads_[head].spec.head->average(heads_[head].tasks[task], given, outputs);
  }
}

Evaluation Ensemble::evaluate(std::span<const std::vector<HeadOutcomes>> outcomes,
                              Executor& executor, MeanFilter filter) const {
  const auto same_labels = [](const HeadOutcomes& a, const HeadOutcomes& b) {
    return a.starts == b.starts && a.labels == b.labels;
  };
  if (outcomes.size() != members_.size() || !std::ranges::all_of(outcomes, [&](const auto& own) {
        return std::ranges::equal(own, outcomes.front(), same_labels);
      })) {
    throw InputError("the models of an ensemble must be scored on the same labels");
  }
  std::vector<HeadOutcomes> mean = outcomes.front();
  for (Index h = 0; h < std::ssize(heads_); ++h) {
    for (Index t = 0; t < std::ssize(heads_[h].tasks); ++t) {
      const Tile tile{mean[h].starts[t], mean[h].labels_of(t).size(), 0,
                      heads_[h].tasks[t].outputs};
      if (tile.rows == 0) continue;
      const auto outputs_of = [&](Index m) { return outcomes[m][h].outputs_of(t, tile.cols); };
      average(h, t, outputs_of, tile.of(mean[h].outputs.view()));
      if (members_.size() > 1) recompute_losses(heads_[h], t, mean[h], executor.isa());
    }
  }
  return assess_outcomes(heads_, std::move(mean), executor, filter);
}

EnsemblePredictor::EnsemblePredictor(const Ensemble& ensemble, Executor& executor, bool with_spread)
    : ensemble_(&ensemble),
      executor_(&executor),
      with_spread_(with_spread),
      first_(ensemble.members().front(), executor),
      first_columns_(ensemble.heads().size()) {
  if (with_spread && ensemble.members().size() == 1)
    throw InputError("a spread needs two or more models: a sweep over seeds or folds, or --with");
  for (const Model& member : ensemble.members()) passes_.emplace_back(member.graph(), executor);
  auto column = first_.columns().begin();
  for (Index h = 0; h < std::ssize(ensemble.heads()); ++h) {
    for (Index t = 0; t < std::ssize(ensemble.heads()[h].tasks); ++t) {
      const std::string spread = ensemble.heads()[h].tasks[t].name + ":spread";
      first_columns_[h].push_back(std::ssize(columns_));
      for (; column != first_.columns().end() && column->head == h && column->task == t; ++column) {
        if (with_spread && column->name == spread)
          throw InputError(quote(spread) + " is already the column of a class; rename that class");
        columns_.push_back(*column);
      }
      if (with_spread) columns_.push_back({spread, h, t});
    }
    first_columns_[h].push_back(std::ssize(columns_));
  }
}

ConstMatrixView EnsemblePredictor::predict(std::span<const Dataset> features) {
  if (features.size() != passes_.size() || !std::ranges::all_of(features, [&](const Dataset& own) {
        return own.rows() == features.front().rows();
      })) {
    throw InputError("each model of an ensemble needs the same rows");
  }
  if (passes_.size() == 1) return first_.predict(features.front());
  predictions_.resize(features.front().rows(), std::ssize(columns_));
  for (std::size_t m = 0; m < passes_.size(); ++m) passes_[m].feed(features[m]);
  std::vector<ConstMatrixView> outputs(passes_.size());
  for (Index h = 0; h < std::ssize(first_columns_); ++h) {
    for (std::size_t m = 0; m < passes_.size(); ++m)
      outputs[m] = passes_[m].value(ensemble_->members()[m].heads()[h].all_outputs);
    constexpr Index kCostOfOutput = 16;
    executor_->for_ranges(std::ssize(first_columns_[h]) - 1,
                          kCostOfOutput * predictions_.rows() * std::ssize(passes_),
                          [&](Index begin, Index end, Worker&) {
                            for (Index t = begin; t < end; ++t) predict_task(h, t, outputs);
                          });
  }
  return predictions_;
}

void EnsemblePredictor::predict_task(Index head, Index task,
                                     std::span<const ConstMatrixView> outputs) {
  const ModelHead& own = ensemble_->heads()[head];
  const Task& scale = own.tasks[task];
  const auto outputs_of = [&](Index m) {
    return outputs[m].col_range(scale.first_output, scale.outputs);
  };
  const Index first = first_columns_[head][task];
  const MatrixView all =
      predictions_.view().col_range(first, first_columns_[head][task + 1] - first);
  Matrix mean(all.rows, scale.outputs);
  ensemble_->average(head, task, outputs_of, mean);
  own.spec.head->predict(scale, mean, all.col_range(0, all.cols - (with_spread_ ? 1 : 0)));
  if (with_spread_) measure_spread(head, task, outputs_of, all);
}

void EnsemblePredictor::measure_spread(Index head, Index task,
                                       FunctionRef<ConstMatrixView(Index)> outputs_of,
                                       MatrixView predictions) const {
  const Index width = predictions.cols - 1;
  const auto classes = std::ssize(columns_[first_columns_[head][task]].classes);
  const bool has_probabilities = classes > 0 && width > classes;
  Matrix own(predictions.rows, width);
  std::vector<double> means(predictions.rows);
  std::vector<double> squares(predictions.rows);
  double count = 0;
  for (const Index m : ensemble_->voters(head, task)) {
    const ModelHead& member = ensemble_->members()[m].heads()[head];
    member.spec.head->predict(member.tasks[task], outputs_of(m), own);
    ++count;
    for (Index r = 0; r < predictions.rows; ++r) {  // Welford's update
      const double value =
          own(r, has_probabilities ? 1 + static_cast<Index>(predictions(r, 0)) : 0);
      const double step = value - means[r];
      means[r] += step / count;
      squares[r] += step * (value - means[r]);
    }
  }
  for (Index r = 0; r < predictions.rows; ++r) {
    predictions(r, width) =
        count > 1 ? static_cast<float>(std::sqrt(squares[r] / (count - 1))) : NAN;
  }
}

}  // namespace lacuna
