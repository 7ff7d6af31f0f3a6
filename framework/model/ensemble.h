#pragma once

#include <lacuna/model/evaluation.h>
#include <lacuna/model/predictor.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace lacuna {

/// Models of the same tasks, used as one. Their features, scalers, vocabularies and trunks may
/// differ, so each reads data through its own schema. `Head::average` says what their mean is.
class Ensemble {
 public:
  /// The models must outlive it. Throws InputError if their tasks differ.
  explicit Ensemble(std::span<const Model> members);
  /// One model, whose outputs are left as they are.
  Ensemble(const Model& only) : Ensemble(std::span(&only, 1)) {}

  std::span<const Model> members() const { return members_; }
  /// The heads whose scales the averaged outputs are on.
  std::span<const ModelHead> heads() const { return heads_; }
  /// The members that count for a task: those that had a label for it, or all if none had.
  std::vector<Index> voters(Index head, Index task) const;

  /// Fills `outputs` with a task's mean, given `outputs_of(member)`.
  void average(Index head, Index task, FunctionRef<ConstMatrixView(Index)> outputs_of,
               MatrixView outputs) const;

  /// Scores the mean, given each member's `Evaluation::outcomes` at the same labels.
  Evaluation evaluate(std::span<const std::vector<HeadOutcomes>> outcomes, Executor& executor,
                      MeanFilter filter = {}) const;

 private:
  std::span<const Model> members_;
  std::vector<ModelHead> heads_;
};

/// What a Predictor is to a Model.
class EnsemblePredictor {
 public:
  /// Both must outlive it. `with_spread` ends each task's columns with `TASK:spread`: the standard
  /// deviation over the members of the task's own column, or of the chosen class's probability.
  EnsemblePredictor(const Ensemble& ensemble, Executor& executor, bool with_spread = false);

  const std::vector<PredictionColumn>& columns() const { return columns_; }
  /// Takes the same rows as each member encodes them. Valid until the next call.
  ConstMatrixView predict(std::span<const Dataset> features);

 private:
  void predict_task(Index head, Index task, std::span<const ConstMatrixView> outputs);
  void measure_spread(Index head, Index task, FunctionRef<ConstMatrixView(Index)> outputs_of,
                      MatrixView predictions) const;

  const Ensemble* ensemble_;
  Executor* executor_;
  bool with_spread_;
  Predictor first_;
  std::vector<Pass> passes_;
  std::vector<PredictionColumn> columns_;
  std::vector<std::vector<Index>> first_columns_;  // for each head, of each task and of the end
  Matrix predictions_;
};

}  // namespace lacuna
