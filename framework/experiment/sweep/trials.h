#pragma once

#include <lacuna/experiment/sweep/spec.h>

#include <optional>
#include <string>
#include <vector>

namespace lacuna {

/// One training of a trial: a seed and a fold.
struct TrialRun {
  std::string folder;  ///< Within the sweep's.
  Value changes;       ///< Key paths and their values, beyond the trial's own.
  /// `{valid: {NAME: score}, test: {...}, run: {epoch}}`, or null until it has finished.
  Value scores;
  std::string failure;  ///< Empty unless it failed.
};

/// One combination of settings.
struct Trial {
  /// Made from the settings, so that it stays the same when the sweep grows.
  std::string name;
  Value settings;  ///< A map from each axis to its label.
  Value changes;   ///< Key paths and their values.
  std::vector<TrialRun> runs;

  /// The config of one of its runs, given the sweep's.
  Value config_of(const TrialRun& run, Value config) const;
};

/// Every trial, without repeats. A random search gives the same draws to each value of the axes in
/// `by`, and keeps its earlier draws when `samples` grows.
std::vector<Trial> plan_trials(const SweepSpec& spec, const Value& config);

}  // namespace lacuna
