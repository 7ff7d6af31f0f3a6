#pragma once

#include <lacuna/report/parameter_log.h>
#include <lacuna/report/task_log.h>
#include <lacuna/train/trainer.h>

#include <span>
#include <vector>

namespace lacuna {

/// Records what training does to each parameter and task, to answer "why is this not learning?".
/// It changes nothing in the run, and its answers are the same at any thread count and after a
/// resume.
///
///     Diagnostics diagnostics(trainer);
///     trainer.observe(diagnostics);
///     trainer.fit();
///     for (const Finding& finding : diagnostics.diagnose().findings) ...
class Diagnostics final : public Observer {
 public:
  /// The series of `curves`.
  enum Curve { objective, gradient_norm };

  /// The trainer must outlive it.
  explicit Diagnostics(const Trainer& trainer);

  void on_start(Trainer& trainer) override;
  void on_gradients(Trainer& trainer, std::span<const Gradient> gradients) override;
  void on_step(Trainer& trainer, const StepReport& report) override;
  void on_epoch(Trainer& trainer, const EpochReport& report) override;
  void archive(Archive& archive) override;

  /// Judges the model's weights as they are now. Tasks are compared with their baselines on the
  /// first of `parts`, if there is one.
  Diagnosis diagnose(std::span<const ScoredPart> parts = {},
                     Ending ending = Ending::finished) const;

  const Trainer& trainer() const { return *trainer_; }
  std::span<const ParameterLog> parameters() const { return parameters_; }
  /// The log of one of the optimizer's parameters.
  const ParameterLog& log_of(const Parameter& parameter) const;
  std::span<const TaskLog> heads() const { return heads_; }
  const Timeline& curves() const { return curves_; }

 private:
  void diagnose_tasks(const ScoredPart* part, Diagnosis& diagnosis) const;

  const Trainer* trainer_;
  std::vector<ParameterLog> parameters_;
  std::vector<TaskLog> heads_;
  std::vector<Index> output_weights_;  // each head's place in `parameters_`
  Timeline curves_{2};
  Value epochs_ = Value::list();
  Index steps_ = 0;
  Index clipped_steps_ = 0;
  RunningMean norm_;
};

}  // namespace lacuna
