#pragma once

#include <lacuna/data/input.h>
#include <lacuna/model/ensemble.h>

#include <iosfwd>
#include <string>
#include <vector>

namespace lacuna {

enum class PredictionFormat {
  csv,
  npy,  ///< Numbers alone: no ids, a class as its index, and NaN in an unreadable row.
};

/// Which columns to write.
struct PredictionChoice {
  std::vector<std::string> tasks;  ///< Names or globs; all tasks if empty.
  bool spread = false;             ///< Adds `TASK:spread`, for two or more models.
  bool embeddings = false;         ///< What one model's trunk gives its heads, in place of tasks.
};

struct PredictionSummary {
  Index rows = 0;
  std::vector<std::string> warnings;
};

/// Writes a row of predictions for each row of the input, in memory that does not grow with them.
/// A Model may stand for the ensemble.
PredictionSummary write_predictions(const Ensemble& ensemble, const Input& input,
                                    PredictionFormat format, std::ostream& out, Executor& executor,
                                    const PredictionChoice& choice = {});

}  // namespace lacuna
