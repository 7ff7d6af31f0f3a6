#include <lacuna/experiment/predictions.h>
#include <lacuna/io/csv_writer.h>
#include <lacuna/io/npy_writer.h>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace lacuna {
namespace {

// Rows at a time: enough to keep the threads busy, and few when there are many tasks.
Index chunk_rows(const Predictor& predictor) {
  constexpr Index kMostCells = Index{1} << 21;
  return std::clamp<Index>(kMostCells / std::ssize(predictor.columns()) / 64 * 64, 64, 4096);
}

void format_row(std::span<const PredictionColumn> columns, const InputChunk& chunk, Index row,
                const float* values, CsvRows& out) {
  for (const std::vector<std::string>& ids : chunk.ids) out.text(ids[row]);
  const bool unreadable = std::ranges::binary_search(chunk.unreadable, row);
  for (const PredictionColumn& column : columns) {
    const float value = *values++;
    if (unreadable || std::isnan(value)) {
      out.blank();
    } else if (column.classes.empty()) {
      out.number(value);
    } else {
      out.text(column.classes[static_cast<std::size_t>(value)]);
    }
  }
  out.end_row();
}

Index write_csv(Predictor& predictor, InputStream& stream, std::ostream& out, Executor& executor) {
  constexpr Index kShards = 32;
  std::optional<InputChunk> chunk = stream.next();  // so that a bad input writes nothing
  std::vector<std::string> header = stream.id_columns();
  for (const PredictionColumn& column : predictor.columns()) header.push_back(column.name);
  CsvWriter writer(out);
  writer.row(header);
  std::vector<CsvRows> shards(kShards);
  Index rows = 0;
  for (; chunk; chunk = stream.next()) {
    const ConstMatrixView values = predictor.predict(chunk->dataset);
    executor.for_each(kShards, [&](Index shard, Worker&) {
      shards[shard].clear();
      for (Index r = values.rows * shard / kShards; r < values.rows * (shard + 1) / kShards; ++r) {
        format_row(predictor.columns(), *chunk, r, values.row(r), shards[shard]);
      }
    });
    for (const CsvRows& shard : shards) writer.append(shard);
    rows += values.rows;
  }
  writer.finish();
  return rows;
}

void write_npy(Predictor& predictor, InputStream& stream, Index rows, std::ostream& out) {
  NpyWriter writer(out, rows, std::ssize(predictor.columns()));
  Matrix values;
  while (const std::optional<InputChunk> chunk = stream.next()) {
    values.assign(predictor.predict(chunk->dataset));
    for (const Index row : chunk->unreadable) {
      fill(values.view().row_range(row, 1), std::numeric_limits<float>::quiet_NaN());
    }
    writer.append(values);
  }
  writer.finish();
}

std::vector<std::string> untrained_tasks(const Model& model) {
  std::vector<std::string> names;
  for (const ModelHead& head : model.heads()) {
    for (const Task& task : head.tasks) {
      if (task.training_labels == 0) names.push_back(task.name);
    }
  }
  return names;
}

}  // namespace

PredictionSummary write_predictions(const Model& model, const Input& input, PredictionFormat format,
                                    std::ostream& out, Executor& executor) {
  Predictor predictor(model, executor);
  InputStream stream(model.schema(), input, executor, chunk_rows(predictor));
  PredictionSummary summary;
  if (format == PredictionFormat::csv) {
    summary.rows = write_csv(predictor, stream, out, executor);
  } else {
    summary.rows = stream.rows();
    write_npy(predictor, stream, summary.rows, out);
  }
  summary.warnings = stream.warnings();
  if (const std::vector<std::string> untrained = untrained_tasks(model); !untrained.empty()) {
    summary.warnings.push_back(
        fmt::format("{} had no label in training, so the predictions mean nothing: {}",
                    count_of(std::ssize(untrained), "task"), list_in_words(untrained, 5)));
  }
  return summary;
}

}  // namespace lacuna
