#include <lacuna/data/audit.h>

#include <algorithm>
#include <cmath>
#include <functional>

namespace lacuna {
namespace {

constexpr double kMirrorCorrelation = 0.9;
constexpr Index kFewestMirroredRows = 5;
constexpr std::size_t kTrainPart = 0;
constexpr std::size_t kValidPart = 1;
constexpr std::size_t kTestPart = 2;

std::array<const std::vector<Index>*, 3> parts_of(const Split& split) {
  return {&split.train, &split.valid, &split.test};
}

// The chance that `batch` of `rows`, drawn without replacement, miss all `labelled` ones.
double chance_of_absence(Index rows, Index labelled, Index batch) {
  double chance = 1;
  for (Index drawn = 0; drawn < std::min(batch, rows) && chance > 1e-12; ++drawn) {
    chance *= static_cast<double>(rows - labelled - drawn) / static_cast<double>(rows - drawn);
  }
  return chance > 1e-12 ? chance : 0;
}

// What is wrong with a task's labels in one part, if anything.
struct LabelSpread {
  Index labels = 0;
  float first = 0;
  bool varies = false;

  void add(float value) {
    if (labels++ == 0) first = value;
    varies = varies || value != first;
  }
  std::string problem(const DataAudit::Task& task, std::string_view part) const {
    if (varies) return "";
    const char* what = labels == 0 ? "no label" : task.classes.empty() ? "one value" : "one class";
    return std::string(what) + " in " + std::string(part);
  }
};

void audit_head(const HeadSchema& head, const Labels& labels, const Split& split,
                DataAudit& audit) {
  const std::size_t first = audit.tasks.size();
  for (const TaskSchema& schema : head.tasks) {
    DataAudit::Task task{.head = head.name, .name = schema.name, .classes = schema.classes};
    if (head.kind == LabelKind::binary) task.classes = {"0", "1"};
    for (DataAudit::Part& part : task.parts) part.classes.resize(task.classes.size());
    audit.tasks.push_back(std::move(task));
  }

  std::vector<std::array<LabelSpread, 3>> spreads(head.tasks.size());
  const SparseMatrix& cells = labels.cells;
  for (const std::size_t part : {kTrainPart, kValidPart, kTestPart}) {
    for (const Index row : *parts_of(split)[part]) {
      for (Index entry = cells.starts[row]; entry < cells.starts[row + 1]; ++entry) {
        if (part == kTrainPart && labels.weight(entry) == 0) continue;
        DataAudit::Part& counts = audit.tasks[first + cells.columns[entry]].parts[part];
        ++counts.labels;
        if (!counts.classes.empty()) ++counts.classes[static_cast<Index>(cells.values[entry])];
        spreads[cells.columns[entry]][part].add(cells.values[entry]);
      }
    }
  }

  for (std::size_t i = 0; i < spreads.size(); ++i) {
    DataAudit::Task& task = audit.tasks[first + i];
    task.absence =
        chance_of_absence(std::ssize(split.train), task.parts[kTrainPart].labels, audit.batch_size);
    task.untrainable = spreads[i][kTrainPart].problem(task, "train");
    if (!split.test.empty()) task.unscorable = spreads[i][kTestPart].problem(task, "test");
    if (!split.valid.empty() && task.unscorable.empty())
      task.unscorable = spreads[i][kValidPart].problem(task, "valid");
  }
}

// Tells whether a row has a gap in one of the user's columns.
using GapTest = std::function<bool(Index row)>;

// One test for each column of a group. It is empty if training saw no gap there.
std::vector<GapTest> gap_tests(const FeatureSchema& group, const Features& features) {
  std::vector<GapTest> tests;
  if (group.type != "numeric" && group.type != "categorical") return tests;
  const Value& columns = group.encoding.at("columns");
  Index flag = columns.size();
  for (Index i = 0; i < columns.size(); ++i) {
    const Value& column = columns.items()[i];
    const Value* categories = column.find("categories");
    GapTest& test = tests.emplace_back();
    if (group.type == "numeric" && column.at("flagged").boolean()) {
      test = [values = features.dense(), col = flag++](Index row) { return values(row, col) != 0; };
    } else if (categories != nullptr && categories->size() > 0 &&
               categories->items()[0].text().empty()) {
      test = [&codes = features.sparse(), i, blank = group.category_starts[i] + 1](Index row) {
        return codes.columns[codes.starts[row] + i] == blank;
      };
    }
  }
  return tests;
}

// Rows by whether they have a feature's value and a task's label.
struct GapTable {
  Index rows = 0;
  Index gaps = 0;
  Index labels = 0;
  Index labels_in_gaps = 0;

  double correlation() const {
    if (std::min({gaps, rows - gaps, labels, rows - labels}) < kFewestMirroredRows) return 0;
    const auto share = [&](Index count) {
      return static_cast<double>(count) / static_cast<double>(rows);
    };
    return (share(gaps) * share(labels) - share(labels_in_gaps)) /
           std::sqrt(share(gaps) * share(rows - gaps) * share(labels) * share(rows - labels));
  }
};

// The labels of each task, numbered across heads, in the rows that pass `test`.
std::vector<Index> count_labels(const LoadedData& data, const GapTest& test, Index& rows) {
  std::vector<Index> firsts{0};
  for (const Labels& labels : data.dataset.labels) firsts.push_back(firsts.back() + labels.tasks());
  std::vector<Index> counts(firsts.back());
  for (const auto* part : parts_of(data.split)) {
    for (const Index row : *part) {
      if (!test || !test(row)) continue;
      ++rows;
      for (std::size_t head = 0; head < data.dataset.labels.size(); ++head) {
        const SparseMatrix& cells = data.dataset.labels[head].cells;
        for (Index entry = cells.starts[row]; entry < cells.starts[row + 1]; ++entry) {
          ++counts[firsts[head] + cells.columns[entry]];
        }
      }
    }
  }
  return counts;
}

void find_mirrors(const LoadedData& data, DataAudit& audit) {
  Index rows = 0;
  const std::vector<Index> labels = count_labels(
      data, [](Index) { return true; }, rows);
  for (std::size_t g = 0; g < data.summary.features.size(); ++g) {
    const DataSummary::Group& group = data.summary.features[g];
    const std::vector<GapTest> tests = gap_tests(data.schema.features[g], data.dataset.features[g]);
    for (std::size_t i = 0; i < tests.size(); ++i) {
      Index gaps = 0;
      const std::vector<Index> in_gaps = count_labels(data, tests[i], gaps);
      DataAudit::Mirror closest{.column = group.columns[i]};
      const auto consider = [&](const GapTable& table, std::size_t task) {
        if (std::abs(table.correlation()) <= std::abs(closest.correlation)) return;
        closest.task = audit.tasks[task].name;
        closest.correlation = table.correlation();
      };
      for (std::size_t task = 0; task < labels.size(); ++task) {
        consider({rows, gaps, labels[task], in_gaps[task]}, task);
        if (group.unlabelled_gaps.empty()) continue;
        consider({rows + data.summary.unlabelled_rows_with_features,
                  gaps + group.unlabelled_gaps[i], labels[task], in_gaps[task]},
                 task);
      }
      if (std::abs(closest.correlation) >= kMirrorCorrelation) audit.mirrors.push_back(closest);
    }
  }
}

template <class T>
double bytes_of(const std::vector<T>& items) {
  return static_cast<double>(items.size() * sizeof(T));
}

double bytes_of(const SparseMatrix& matrix) {
  return bytes_of(matrix.starts) + bytes_of(matrix.columns) + bytes_of(matrix.values);
}

}  // namespace

DataAudit audit_data(const LoadedData& data, Index batch_size) {
  DataAudit audit{.batch_size = batch_size};
  for (std::size_t head = 0; head < data.schema.heads.size(); ++head) {
    const Labels& labels = data.dataset.labels[head];
    audit_head(data.schema.heads[head], labels, data.split, audit);
    audit.data_bytes +=
        bytes_of(labels.cells) + bytes_of(labels.weights) + bytes_of(labels.censors);
  }
  find_mirrors(data, audit);
  for (std::size_t g = 0; g < data.dataset.features.size(); ++g) {
    const Features& features = data.dataset.features[g];
    const bool is_mapped = g < data.summary.features.size() && data.summary.features[g].is_mapped;
    (is_mapped ? audit.mapped_bytes : audit.data_bytes) +=
        features.is_sparse() ? bytes_of(features.sparse())
                             : 4 * static_cast<double>(features.dense().size());
  }
  return audit;
}

}  // namespace lacuna
