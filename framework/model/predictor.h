#pragma once

#include <lacuna/graph/pass.h>
#include <lacuna/model/model.h>

#include <string>
#include <vector>

namespace lacuna {

/// One column of predictions.
struct PredictionColumn {
  std::string name;  ///< "TASK" or "TASK:SUFFIX".
  Index head = 0;
  Index task = 0;
  /// If not empty, the column holds indices into these.
  std::span<const std::string> classes;
};

/// Predicts every task for rows of features. Give each thread its own, with its own Executor.
class Predictor {
 public:
  /// Both must outlive the predictor.
  Predictor(const Model& model, Executor& executor);

  const std::vector<PredictionColumn>& columns() const { return columns_; }

  /// A row for each row of `features`, valid until the next call.
  ConstMatrixView predict(const Dataset& features);
  /// The same for a model with one dense group of features.
  ConstMatrixView predict(ConstMatrixView features);

 private:
  void predict_batch(const Dataset& batch, MatrixView predictions);

  const Model* model_;
  Executor* executor_;
  Pass pass_;
  std::vector<PredictionColumn> columns_;
  std::vector<std::vector<Index>> first_columns_;  // for each head, of each task and of the end
  Matrix predictions_;
  Dataset borrowed_;
};

}  // namespace lacuna
