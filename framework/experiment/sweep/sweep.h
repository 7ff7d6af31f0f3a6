#pragma once

#include <lacuna/experiment/run.h>
#include <lacuna/experiment/sweep/results.h>

namespace lacuna {

/// Watches a sweep. Calls come from any of its threads, one at a time.
class SweepObserver {
 public:
  virtual ~SweepObserver() = default;

  /// Before any training. `data` is that of the first trial, and `runs` are those left to train.
  virtual void on_start(const SweepResults& /*results*/, const DataSummary& /*data*/,
                        Index /*runs*/) {}
  /// A run has finished or failed.
  virtual void on_run(const Trial& /*trial*/, const TrialRun& /*run*/, double /*seconds*/) {}
};

struct SweepSettings {
  std::string directory;
  EarlierRun earlier = EarlierRun::refuse;
  int threads = 0;  ///< In all; 0 is every core.
  int jobs = 0;     ///< Runs at once; 0 is one for each thread.
  SweepObserver* observer = nullptr;
  /// Set it from any thread or a signal handler, and the sweep saves and throws Interrupted.
  const std::atomic<bool>* stop = nullptr;
};

/// Trains and ranks the trials of a config's `sweep` section, and writes the sweep's folder. Each
/// run has the bits that `run` gives for its config. A trial that fails is listed with its cause;
/// if none can start, the first one's InputError is thrown.
SweepResults run_sweep(const Value& config, const Catalog& catalog, const SweepSettings& settings);

}  // namespace lacuna
