#pragma once

#include <lacuna/experiment/sweep/trials.h>

#include <optional>
#include <string>
#include <vector>

namespace lacuna {

/// The scores of a run's metrics.json that a sweep shows, as `TrialRun::scores` holds them:
/// `error`, `loss`, each `HEAD.METRIC`, and `select` if the run has such a score.
Value summarize_run(const Value& metrics, const std::string& select);

/// A score over the runs of a trial.
struct MeanAndSpread {
  double mean = 0;
  std::optional<double> spread;  ///< The sample standard deviation, given two runs or more.
};

/// Nothing unless every run has this score in this part, "valid" or "test".
std::optional<MeanAndSpread> trial_score(const Trial& trial, const std::string& part,
                                         const std::string& name);

/// Why the first of its runs that failed did so, or an empty text.
std::string failure_of(const Trial& trial);

/// What a sweep has found so far.
struct SweepResults {
  SweepSpec spec;
  std::vector<Trial> trials;

  /// The trials whose runs have all finished, the best first. Ties keep their order.
  std::vector<const Trial*> ranked() const;
  /// The best trial for each value of the axes in `by`, in the order of those values.
  std::vector<const Trial*> winners() const;
  /// Why the ranking may mislead, or an empty text.
  std::string caution() const;

  /// The winners with their test scores, the ranked table, and any failures.
  std::string to_text() const;
  std::string to_html() const;
  /// A row for each trial, with the mean and spread of every score.
  std::string to_csv() const;
  /// What sweep.json holds.
  Value to_value() const;
};

/// "optimizer.lr=0.01 trunk.dropout=0.2", safe for a terminal.
std::string describe_settings(const Trial& trial);

}  // namespace lacuna
