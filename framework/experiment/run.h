#pragma once

#include <lacuna/experiment/experiment.h>
#include <lacuna/model/evaluation.h>
#include <lacuna/report/diagnosis.h>

#include <atomic>
#include <string>
#include <vector>

namespace lacuna {

/// What to do about an earlier run in the folder.
enum class EarlierRun {
  refuse,
  resume,  ///< Go on from its checkpoint, or start if it has none.
  replace,
};

struct RunSettings {
  /// The run folder. If empty, nothing is written.
  std::string directory;
  EarlierRun earlier = EarlierRun::refuse;
  std::vector<Observer*> observers;
  /// Set it from any thread or a signal handler, and the run saves and throws Interrupted.
  const std::atomic<bool>* stop = nullptr;
  bool saves_model = true;
  bool writes_reports = true;  ///< The diagnostics, report.html and TensorBoard's events.
  /// The processes that train together, each calling `run`. It leaves each with its share of the
  /// experiment's data. Only rank 0 touches the folder, and only its result is always complete.
  Collective* ranks = nullptr;
};

struct RunResult {
  Model model;
  Value metrics;                  ///< As in metrics.json.
  Value history;                  ///< A list of the lines of history.jsonl.
  std::vector<Finding> findings;  ///< As in diagnostics.json; none if no folder was written.
};

/// Throws InputError if `run` would refuse this folder, so that a caller can learn it before
/// loading any data.
void check_run_folder(const RunSettings& settings);

/// Trains an experiment, scores it, and writes its run folder.
RunResult run(Experiment& experiment, const RunSettings& settings, Executor& executor);

/// The scores of a model by part of the split: "valid" and "test", or "train" if neither has rows.
Value score_splits(const Model& model, const LoadedData& data, MeanFilter filter,
                   Executor& executor);

/// One part of metrics.json.
Value describe_part(const Evaluation& evaluation, std::span<const ModelHead> heads, Index rows);

}  // namespace lacuna
