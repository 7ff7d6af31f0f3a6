#pragma once

#include <lacuna/model/evaluation.h>
#include <lacuna/train/optimizer.h>

#include <optional>
#include <span>

namespace lacuna {

class Trainer;

struct StepReport {
  Index rows = 0;
  double objective = 0;
  double lr = 0;
  StepResult result;
  /// For each of the optimizer's parameters, after clipping.
  std::span<const Gradient> gradients;
};

struct EpochReport {
  Index epoch = 0;       ///< From 1.
  double objective = 0;  ///< The mean over its steps.
  double lr = 0;         ///< At its last step.
  std::optional<Evaluation> valid;
  bool is_best = false;
};

/// Watches a Trainer: progress, logs, diagnostics and checkpoints are all observers. They are
/// called on the training thread, in the order in which they were added. One may throw to end the
/// run.
class Observer {
 public:
  virtual ~Observer() = default;

  /// Also when a run resumes, after its state has been restored.
  virtual void on_start(Trainer& /*trainer*/) {}
  /// Before the update, while the weights are still those that gave the gradients.
  virtual void on_gradients(Trainer& /*trainer*/, std::span<const Gradient> /*gradients*/) {}
  virtual void on_step(Trainer& /*trainer*/, const StepReport& /*report*/) {}
  virtual void on_epoch(Trainer& /*trainer*/, const EpochReport& /*report*/) {}
  /// After the last epoch, and before the model takes its best weights.
  virtual void on_end(Trainer& /*trainer*/) {}

  /// State that a checkpoint should carry.
  virtual void archive(Archive& /*archive*/) {}
};

}  // namespace lacuna
