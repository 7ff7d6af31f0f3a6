#pragma once

#include <lacuna/data/input.h>
#include <lacuna/model/predictor.h>

#include <iosfwd>
#include <string>
#include <vector>

namespace lacuna {

enum class PredictionFormat {
  csv,
  npy,  ///< Numbers alone: no ids, a class as its index, and NaN in an unreadable row.
};

struct PredictionSummary {
  Index rows = 0;
  std::vector<std::string> warnings;
};

/// Writes a row of predictions for each row of the input, in memory that does not grow with them.
PredictionSummary write_predictions(const Model& model, const Input& input, PredictionFormat format,
                                    std::ostream& out, Executor& executor);

}  // namespace lacuna
