#pragma once

#include <lacuna/train/batch_gradients.h>
#include <lacuna/train/distributed/share.h>
#include <lacuna/train/observer.h>
#include <lacuna/train/sampling.h>
#include <lacuna/train/schedule.h>

#include <limits>
#include <memory>
#include <vector>

namespace lacuna {

struct TrainingSettings {
  Index epochs = 20;
  Index batch_size = 256;
  Index accumulate = 1;  ///< Batches in one step.
  bool shuffle = true;
  Reduction reduction = Reduction::rows;
  Index patience = 0;     ///< Epochs without a better validation error before it stops; 0 is never.
  bool keep_best = true;  ///< With validation rows, end on the best epoch's weights.
  MeanFilter means;
  std::optional<RareTaskSampling> sampling;  ///< Without it, an epoch takes each row once.
  /// The epochs after which frozen parameters start to train, and patience to count; 0 is never.
  Index thaw_after = 0;
};

/// How to train. Only the rule is required.
struct Recipe {
  std::shared_ptr<const UpdateRule> rule;
  OptimizerSettings optimizer;
  TrainingSettings training;
  std::shared_ptr<Schedule> schedule;
  std::shared_ptr<TaskBalancer> balancer;
};

/// How far a run has come.
struct Progress {
  Index epoch = 0;       ///< Epochs finished.
  Index batch = 0;       ///< Steps finished in the next one.
  Index best_epoch = 0;  ///< 0 until an epoch has been validated.
  double best_error = std::numeric_limits<double>::infinity();
  double objective_sum = 0;  ///< Over those steps.
  double lr = 0;
};

/// The training loop: steps, validation, early stopping, and the state that a checkpoint holds.
class Trainer {
 public:
  /// The model, dataset and executor must outlive it. Rows without a label are left out.
  Trainer(Model& model, const Dataset& dataset, Split split, Recipe recipe, Executor& executor);

  /// The observer must outlive the training.
  void observe(Observer& observer) { observers_.push_back(&observer); }

  /// Trains together with other ranks, which must outlive it and have the same model, data and
  /// recipe. Before `fit`, cut the dataset down with `share().keep`. All start from rank 0's state.
  void join(Collective& ranks);
  /// Null if it trains alone.
  Collective* ranks() const { return ranks_; }
  /// Which of the rows of `split()` are in `dataset()`, and under what numbers.
  Share share() const;

  /// Trains from where it stands to the end, and leaves the model with the weights to keep: the
  /// best epoch's, and averaged if the optimizer averages. Call it once.
  void fit();

  /// Everything that decides the rest of the run, the observers' state included.
  void archive(Archive& archive);

  const Model& model() const { return *model_; }
  const Dataset& dataset() const { return *dataset_; }
  const Split& split() const { return split_; }
  const TrainingSettings& settings() const { return recipe_.training; }
  const Optimizer& optimizer() const { return optimizer_; }
  const Progress& progress() const { return progress_; }
  std::span<const HeadTally> tallies() const { return gradients_.tallies(); }
  Executor& executor() const { return *executor_; }
  Index steps_per_epoch() const { return ceil_div(std::ssize(split_.train), step_rows()); }
  bool stopped_early() const;
  /// An estimate of the memory that training takes, apart from the data.
  double bytes_needed() const;

 private:
  Index step_rows() const { return settings().batch_size * settings().accumulate; }
  void thaw_when_due();
  void order_rows();
  void step();
  void archive_training(Archive& archive);
  void end_epoch();
  void remember_best();
  void take_final_weights();

  Model* model_;
  const Dataset* dataset_;
  Split split_;
  Recipe recipe_;
  Executor* executor_;
  Collective* ranks_ = nullptr;
  BatchGradients gradients_;
  Optimizer optimizer_;
  std::vector<Observer*> observers_;
  Progress progress_;
  std::vector<double> sampling_weights_;
  std::vector<Index> order_;
  std::vector<Matrix> best_weights_;
  bool fitted_ = false;
};

}  // namespace lacuna
