#include <lacuna/data/internal/words.h>
#include <lacuna/experiment/predictions.h>
#include <lacuna/io/csv_writer.h>
#include <lacuna/io/npy_writer.h>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

namespace lacuna {
namespace {

// An exact name wins over a glob, as in a config.
std::set<std::string> tasks_matching(std::span<const std::string> patterns,
                                     const Ensemble& ensemble) {
  std::vector<std::string> names;
  for (const ModelHead& head : ensemble.heads()) {
    for (const Task& task : head.tasks) names.push_back(task.name);
  }
  if (patterns.empty()) return {names.begin(), names.end()};
  std::set<std::string> chosen;
  for (const std::string& pattern : patterns) {
    const bool is_exact = std::ranges::count(names, pattern) > 0;
    bool matches = false;
    for (const std::string& name : names) {
      if (is_exact ? name != pattern : !data::matches_glob(pattern, name)) continue;
      chosen.insert(name);
      matches = true;
    }
    if (!matches) {
      throw InputError(fmt::format("no task of the model matches {}; {}", quote(pattern),
                                   suggest(pattern, names)));
    }
  }
  return chosen;
}

// The chosen columns, for one chunk of the input after another.
class PredictionStream {
 public:
  PredictionStream(const Ensemble& ensemble, const Input& input, const PredictionChoice& choice,
                   Executor& executor)
      : predictor_(ensemble, executor, choice.spread) {
    choice.embeddings ? choose_embeddings(ensemble, choice, executor)
                      : choose_tasks(ensemble, choice.tasks);
    // Rows at a time: enough to keep the threads busy, and few when there are many tasks.
    constexpr Index kMostCells = Index{1} << 21;
    const Index width = std::max(std::ssize(columns_), std::ssize(predictor_.columns())) *
                        std::ssize(ensemble.members());
    const Index rows = std::clamp<Index>(kMostCells / width / 64 * 64, 64, 4096);
    for (const Model& member : ensemble.members())
      inputs_.emplace_back(member.schema(), input, executor, rows);
  }

  const std::vector<PredictionColumn>& columns() const { return columns_; }
  const InputStream& input() const { return inputs_.front(); }
  const std::vector<std::vector<std::string>>& ids() const { return ids_; }
  ConstMatrixView values() const { return values_; }

  bool next() {
    features_.clear();
    std::vector<Index> unreadable;
    for (InputStream& input : inputs_) {
      std::optional<InputChunk> chunk = input.next();
      if (!chunk) return false;
      if (features_.empty()) ids_ = std::move(chunk->ids);
      unreadable.insert(unreadable.end(), chunk->unreadable.begin(), chunk->unreadable.end());
      features_.push_back(std::move(chunk->dataset));
    }
    values_.resize(features_.front().rows(), std::ssize(columns_));
    trunk_ ? embed() : predict();
    for (const Index row : unreadable)
      fill(values_.view().row_range(row, 1), std::numeric_limits<float>::quiet_NaN());
    return true;
  }

  std::vector<std::string> warnings() const {
    std::vector<std::string> all;
    for (const InputStream& input : inputs_) {
      for (std::string& warning : input.warnings()) {
        if (std::ranges::count(all, warning) == 0) all.push_back(std::move(warning));
      }
    }
    if (!untrained_.empty()) {
      all.push_back(fmt::format("{} had no label in training, so the predictions mean nothing: {}",
                                count_of(std::ssize(untrained_), "task"),
                                list_in_words(untrained_, 5)));
    }
    return all;
  }

 private:
  void choose_tasks(const Ensemble& ensemble, std::span<const std::string> patterns) {
    const std::set<std::string> chosen = tasks_matching(patterns, ensemble);
    for (Index c = 0; c < std::ssize(predictor_.columns()); ++c) {
      const PredictionColumn& column = predictor_.columns()[c];
      const Task& task = ensemble.heads()[column.head].tasks[column.task];
      if (!chosen.contains(task.name)) continue;
      if (task.training_labels == 0 && column.name == task.name) untrained_.push_back(task.name);
      columns_.push_back(column);
      sources_.push_back(c);
    }
  }

  void choose_embeddings(const Ensemble& ensemble, const PredictionChoice& choice,
                         Executor& executor) {
    if (ensemble.members().size() > 1)
      throw InputError("each model has embeddings of its own, so name one run of these");
    if (!choice.tasks.empty())
      throw InputError("embeddings belong to no task; ask for one or the other");
    const std::span<const ModelHead> heads = ensemble.heads();
    const bool is_shared = std::ranges::all_of(
        heads, [&](const ModelHead& head) { return head.input == heads.front().input; });
    for (const ModelHead& head : is_shared ? heads.first(1) : heads) {
      embeddings_.push_back(head.input);
      const std::string prefix = is_shared ? "" : head.spec.name + ".";
      for (Index c = 0; c < head.input.cols(); ++c)
        columns_.push_back({fmt::format("{}embedding.{}", prefix, c)});
    }
    trunk_.emplace(ensemble.members().front().graph(), executor);
  }

  void predict() {
    const ConstMatrixView all = predictor_.predict(features_);
    for (Index r = 0; r < all.rows; ++r)
      std::ranges::transform(sources_, values_.row(r), [&](Index c) { return all(r, c); });
  }

  void embed() {
    trunk_->feed(features_.front());
    Index first = 0;
    for (const Node& node : embeddings_) {
      copy(trunk_->value(node), values_.view().col_range(first, node.cols()));
      first += node.cols();
    }
  }

  EnsemblePredictor predictor_;
  std::vector<PredictionColumn> columns_;
  std::vector<Index> sources_;  // each column's place among the predictor's
  std::vector<std::string> untrained_;
  std::optional<Pass> trunk_;
  std::vector<Node> embeddings_;
  std::vector<InputStream> inputs_;
  std::vector<Dataset> features_;
  std::vector<std::vector<std::string>> ids_;
  Matrix values_;
};

void format_row(const PredictionStream& stream, Index row, CsvRows& out) {
  for (const std::vector<std::string>& ids : stream.ids()) out.text(ids[row]);
  const float* values = stream.values().row(row);
  for (const PredictionColumn& column : stream.columns()) {
    const float value = *values++;
    if (std::isnan(value)) {
      out.blank();
    } else if (column.classes.empty()) {
      out.number(value);
    } else {
      out.text(column.classes[static_cast<std::size_t>(value)]);
    }
  }
  out.end_row();
}

void write_csv(PredictionStream& stream, std::ostream& out, Executor& executor) {
  constexpr Index kShards = 32;
  bool has_rows = stream.next();  // so that a bad input writes nothing
  std::vector<std::string> header = stream.input().id_columns();
  for (const PredictionColumn& column : stream.columns()) header.push_back(column.name);
  CsvWriter writer(out);
  writer.row(header);
  std::vector<CsvRows> shards(kShards);
  for (; has_rows; has_rows = stream.next()) {
    const Index rows = stream.values().rows;
    executor.for_each(kShards, [&](Index shard, Worker&) {
      shards[shard].clear();
      for (Index r = rows * shard / kShards; r < rows * (shard + 1) / kShards; ++r)
        format_row(stream, r, shards[shard]);
    });
    for (const CsvRows& shard : shards) writer.append(shard);
  }
  writer.finish();
}

void write_npy(PredictionStream& stream, std::ostream& out) {
  NpyWriter writer(out, stream.input().rows(), std::ssize(stream.columns()));
  while (stream.next()) writer.append(stream.values());
  writer.finish();
}

}  // namespace

PredictionSummary write_predictions(const Ensemble& ensemble, const Input& input,
                                    PredictionFormat format, std::ostream& out, Executor& executor,
                                    const PredictionChoice& choice) {
  PredictionStream stream(ensemble, input, choice, executor);
  format == PredictionFormat::csv ? write_csv(stream, out, executor) : write_npy(stream, out);
  return {stream.input().rows(), stream.warnings()};
}

}  // namespace lacuna
