#pragma once

#include <lacuna/experiment/experiment.h>
#include <lacuna/train/distributed/collective.h>

#include <atomic>

namespace lacuna {

/// What a run needs beyond training when it has several ranks: the same experiment on all, one
/// step at which to stop, and a count of the traffic.
class RankedRun final : public Observer {
 public:
  /// `stop` is this rank's own wish, and may be null.
  RankedRun(Collective& ranks, const std::atomic<bool>* stop) : ranks_(&ranks), own_stop_(stop) {}

  /// Frees the other ranks' rows of the experiment's data, joins the trainer to them and
  /// observes it, so call it before adding the Checkpointer. Throws InputError if they have another
  /// config or other data.
  void join(Experiment& experiment, Trainer& trainer);
  /// Tells every rank whether rank 0 found a finished run in the folder.
  bool is_finished(bool found_here) { return ranks_->any(found_here); }

  /// Turns true on all ranks at the same step, once any of them is asked to stop.
  const std::atomic<bool>& stop() const { return stop_; }
  /// The ranks and what each sent in a step, for metrics.json. Every rank must call it.
  Value summary(const Trainer& trainer);

  void on_start(Trainer& trainer) override;
  void on_step(Trainer& trainer, const StepReport& report) override;
  void on_epoch(Trainer& trainer, const EpochReport& report) override;

 private:
  void agree_on_stop();

  Collective* ranks_;
  const std::atomic<bool>* own_stop_;
  std::atomic<bool> stop_ = false;
  Index steps_ = 0;
  Index step_bytes_ = 0;
  Index sent_before_step_ = 0;
};

}  // namespace lacuna
