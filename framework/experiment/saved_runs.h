#pragma once

#include <lacuna/data/input.h>
#include <lacuna/experiment/catalog.h>
#include <lacuna/model/ensemble.h>

#include <string>
#include <vector>

namespace lacuna {

/// The models of finished runs, to be used as one.
struct SavedRuns {
  /// Each path is a run folder, a model file, a sweep's folder for the runs of its best trial, or
  /// the folder of one trial.
  static SavedRuns load(std::span<const std::string> paths, const Catalog& catalog);

  Ensemble ensemble() const { return Ensemble(models); }

  struct Scored {
    Value metrics;  ///< In the shape of metrics.json.
    std::vector<std::string> warnings;
  };
  /// Scores the parts of the runs' own split, where those are the same rows for every run.
  Scored score_held_out(const Catalog& catalog, Executor& executor) const;
  /// Scores other labelled data, as the part "test".
  Scored score(const Input& input, Executor& executor) const;

  std::vector<std::string> runs;  ///< A folder or a model file for each model.
  std::vector<Model> models;
};

}  // namespace lacuna
