#include <lacuna/data/batcher.h>
#include <lacuna/model/predictor.h>

#include <algorithm>
#include <numeric>

namespace lacuna {

Predictor::Predictor(const Model& model, Executor& executor)
    : model_(&model), executor_(&executor), pass_(model.graph(), executor) {
  for (Index h = 0; h < std::ssize(model.heads()); ++h) {
    const ModelHead& head = model.heads()[h];
    const LabelKind kind = head.spec.head->label_kind();
    const bool names_class = kind == LabelKind::classes || kind == LabelKind::ordered_classes;
    std::vector<Index>& first_columns = first_columns_.emplace_back(1, std::ssize(columns_));
    for (Index t = 0; t < std::ssize(head.tasks); ++t) {
      const Task& task = head.tasks[t];
      columns_.push_back({task.name, h, t});
      if (names_class) columns_.back().classes = task.classes;
      for (const std::string& suffix : head.spec.head->extra_columns(task)) {
        columns_.push_back({task.name + ":" + suffix, h, t});
      }
      first_columns.push_back(std::ssize(columns_));
    }
  }
}

ConstMatrixView Predictor::predict(ConstMatrixView features) {
  borrowed_.features.resize(1);
  borrowed_.features.front().values = SharedMatrix(features, nullptr);
  if (features.stride != features.cols) borrowed_.features.front().values = Matrix(features);
  return predict(borrowed_);
}

ConstMatrixView Predictor::predict(const Dataset& features) {
  constexpr Index kBatchRows = 512;  // keeps the activations in cache
  predictions_.resize(features.rows(), std::ssize(columns_));
  if (features.rows() <= kBatchRows && features.labels.empty()) {
    predict_batch(features, predictions_);
    return predictions_;
  }
  Batcher batcher(features, Batcher::Take::features);
  std::vector<Index> rows;
  for (Index first = 0; first < features.rows(); first += kBatchRows) {
    rows.resize(std::min(kBatchRows, features.rows() - first));
    std::iota(rows.begin(), rows.end(), first);
    predict_batch(batcher.gather(rows), predictions_.view().row_range(first, std::ssize(rows)));
  }
  return predictions_;
}

void Predictor::predict_batch(const Dataset& batch, MatrixView predictions) {
  pass_.feed(batch);
  for (std::size_t h = 0; h < model_->heads().size(); ++h) {
    const ModelHead& head = model_->heads()[h];
    const std::vector<Index>& first_columns = first_columns_[h];
    const ConstMatrixView outputs = pass_.value(head.all_outputs);
    const auto convert = [&](Index begin, Index end, Worker&) {
      // Tasks go down columns, so they take a few rows at a time to stay in cache.
      constexpr Index kRowsAtOnce = 32;
      for (Index first = 0; first < outputs.rows; first += kRowsAtOnce) {
        const Index rows = std::min(kRowsAtOnce, outputs.rows - first);
        for (Index t = begin; t < end; ++t) {
          const Task& task = head.tasks[t];
          const Tile from{first, rows, task.first_output, task.outputs};
          const Tile to{first, rows, first_columns[t], first_columns[t + 1] - first_columns[t]};
          head.spec.head->predict(task, from.of(outputs), to.of(predictions));
        }
      }
    };
    executor_->for_ranges(std::ssize(head.tasks), 2 * outputs.rows, convert);
  }
}

}  // namespace lacuna
