#pragma once

#include <lacuna/core/options.h>

#include <string>
#include <vector>

namespace lacuna {

/// One thing that a sweep varies.
struct SweepAxis {
  enum class Kind { choices, uniform, log_uniform, integers };
  struct Choice {
    Value label;    ///< What the tables show: a key's value, or a variant's name.
    Value changes;  ///< A map from key paths to their values.
  };

  std::string name;  ///< A key path, or the user's name for a set of variants.
  Kind kind = Kind::choices;
  std::vector<Choice> choices;
  double low = 0;  ///< The ends of a range, both included.
  double high = 0;
  bool is_compared = false;  ///< Listed in `by`: each of its values gets a best trial.
};

/// Which trials keep their models.
enum class KeptModels { best, all, none };

/// The `sweep` section of a config.
struct SweepSpec {
  std::vector<SweepAxis> axes;
  Index samples = 0;                    ///< Random draws; 0 for the whole grid.
  Index seed = 0;                       ///< The config's own.
  std::vector<Index> seeds;             ///< Never empty.
  bool resplits = false;                ///< Whether the seeds also move a random split.
  Index fold_count = 0;                 ///< Of a k-fold split; 0 if not stated.
  std::vector<std::string> fold_names;  ///< Of a split by given folds.
  std::string select;                   ///< `error`, `loss`, METRIC, HEAD.METRIC or TASK.METRIC.
  bool higher_is_better = false;
  KeptModels keep = KeptModels::best;
  bool writes_reports = false;
  std::string where;  ///< The section's place, for messages.
};

/// The most runs that a sweep may have.
constexpr Index kMostSweepRuns = 100'000;

/// Reads and checks the section `sweep`. The keys that it varies are checked trial by trial.
SweepSpec read_sweep(Options& root, Index seed);

}  // namespace lacuna
