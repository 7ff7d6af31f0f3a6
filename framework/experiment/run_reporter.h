#pragma once

#include <lacuna/experiment/run_folder.h>
#include <lacuna/report/diagnostics.h>
#include <lacuna/report/tensorboard.h>
#include <lacuna/train/history.h>

namespace lacuna {

/// Gives a run folder its tensorboard/, diagnostics.json and report.html.
class RunReporter {
 public:
  /// Starts to observe the trainer. The trainer and the history must outlive it.
  RunReporter(RunFolder folder, Trainer& trainer, const History& history);
  RunReporter(const RunReporter&) = delete;
  RunReporter& operator=(const RunReporter&) = delete;
  ~RunReporter() = default;

  /// Writes the diagnostics and the report, and returns the findings.
  std::vector<Finding> write(std::span<const ScoredPart> parts,
                             Ending ending = Ending::finished) const;
  /// Writes them if it can, for a run that an exception is ending.
  void write_unfinished(Ending ending) const;

 private:
  RunFolder folder_;
  const History* history_;
  Diagnostics diagnostics_;
  TensorBoard tensorboard_;
};

}  // namespace lacuna
