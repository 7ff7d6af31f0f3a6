#include <lacuna/core/json.h>
#include <lacuna/core/text.h>
#include <lacuna/data/internal/column_features.h>
#include <lacuna/data/internal/hasher.h>
#include <lacuna/data/internal/report.h>

#include <fmt/core.h>

#include <algorithm>

namespace lacuna::data {
namespace {

DataSummary::Head summarize_head(const HeadSchema& schema, const Labels& labels) {
  DataSummary::Head head{
      .name = schema.name,
      .tasks = labels.tasks(),
      .labels = labels.count(),
      .censored = std::ssize(labels.censors) - std::ranges::count(labels.censors, Censor::exact),
      .weightless = std::ranges::count(labels.weights, 0)};
  std::vector<bool> is_labelled(labels.tasks());
  for (const Id task : labels.cells.columns) is_labelled[task] = true;
  for (Index task = 0; task < labels.tasks(); ++task) {
    if (!is_labelled[task]) head.tasks_without_labels.push_back(schema.tasks[task].name);
  }
  return head;
}

std::shared_ptr<const RowPlaces> lines_of(const Table& table, std::span<const Index> rows) {
  RowPlaces places{.are_lines = true};
  for (const Index row : rows) {
    if (places.files.empty() || places.files.back().name != table.path(row)) {
      places.files.push_back({table.path(row), std::ssize(places.positions)});
    }
    places.positions.push_back(table.line(row));
  }
  return std::make_shared<RowPlaces>(std::move(places));
}

void hash_sparse(const SparseMatrix& matrix, Hasher& hasher) {
  hasher.add(matrix.starts);
  hasher.add(matrix.columns);
  hasher.add(matrix.values);
}

}  // namespace

void summarize(LoadedData& data, Notices& notices) {
  DataSummary& summary = data.summary;
  summary.train_rows = std::ssize(data.split.train);
  summary.valid_rows = std::ssize(data.split.valid);
  summary.test_rows = std::ssize(data.split.test);
  for (const FeatureSchema& group : data.schema.features) {
    summary.features.push_back({group.name, group.type, group.width, column_names(group)});
  }
  for (std::size_t i = 0; i < data.schema.heads.size(); ++i) {
    const auto& head =
        summary.heads.emplace_back(summarize_head(data.schema.heads[i], data.dataset.labels[i]));
    if (head.tasks_without_labels.empty()) continue;
    notices.add(fmt::format("the head {} has {} with no label: {}", quote(head.name),
                            count_of(std::ssize(head.tasks_without_labels), "task"),
                            list_in_words(head.tasks_without_labels, 5)));
  }
  summary.warnings = notices.warnings();
}

void count_unlabelled_gaps(const Frame& unlabelled, LoadedData& data) {
  std::vector<std::pair<Index, Index*>> counters;
  for (std::size_t g = 0; g < data.summary.features.size(); ++g) {
    if (data.schema.features[g].encoding.find("join") != nullptr) continue;
    DataSummary::Group& group = data.summary.features[g];
    group.unlabelled_gaps.resize(group.columns.size());
    for (std::size_t i = 0; i < group.columns.size(); ++i) {
      counters.emplace_back(unlabelled.sheet.column(group.columns[i]), &group.unlabelled_gaps[i]);
    }
  }
  for (Index at = 0; at < unlabelled.size(); ++at) {
    const auto is_gap = [&](const auto& counter) {
      return unlabelled.is_missing(at, counter.first);
    };
    if (std::ranges::all_of(counters, is_gap)) continue;  // an empty line says nothing
    ++data.summary.unlabelled_rows_with_features;
    for (const auto& counter : counters) *counter.second += is_gap(counter) ? 1 : 0;
  }
}

LabelPlaces places_of(std::span<const HeadConfig> heads, const Schema& schema, const Sheet* main,
                      const std::vector<Index>& rows) {
  const auto lines = main != nullptr ? lines_of(main->table(), rows) : nullptr;
  LabelPlaces places;
  for (std::size_t i = 0; i < heads.size(); ++i) {
    const HeadConfig& head = heads[i];
    LabelPlaces::Head& place = places.heads.emplace_back(LabelPlaces::Head{lines});
    if (!head.matrix.empty() || !lines) {
      const std::string& file = head.long_form ? head.long_form->table.files.front() : head.matrix;
      place.rows = std::make_shared<RowPlaces>(RowPlaces{{{file}}, rows});
    }
    if (head.long_form) {
      for (const TaskSchema& task : schema.heads[i].tasks) place.columns.push_back(task.name);
    } else if (head.matrix.empty()) {
      for (const TaskConfig& task : head.tasks) place.columns.push_back(task.column);
    }
  }
  return places;
}

std::uint64_t fingerprint_of(const LoadedData& data) {
  Hasher hasher;
  hasher.add(to_json(data.schema.to_value()));
  for (const auto* part : {&data.split.train, &data.split.valid, &data.split.test})
    hasher.add(*part);
  for (const Features& features : data.dataset.features) {
    hasher.add(features.lengths);
    if (features.is_sparse()) {
      hash_sparse(features.sparse(), hasher);
      continue;
    }
    const ConstMatrixView values = features.dense();
    for (Index row = 0; row < values.rows; ++row)
      hasher.add(std::span(values.row(row), values.cols));
  }
  for (const Labels& labels : data.dataset.labels) {
    hash_sparse(labels.cells, hasher);
    hasher.add(labels.weights);
    hasher.add(labels.censors);
  }
  return hasher.digest();
}

}  // namespace lacuna::data
