#pragma once

#include <lacuna/compute/executor.h>
#include <lacuna/core/yaml.h>
#include <lacuna/data/input.h>
#include <lacuna/data/sources.h>

#include "support/errors.h"
#include "support/files.h"

#include <limits>
#include <map>

namespace lacuna::test {

inline constexpr float kGap = std::numeric_limits<float>::quiet_NaN();
using Rows = std::vector<std::vector<float>>;

/// Loads configs from a temporary folder, and stands in for the head plug-ins.
class Loading : public testing::Test {
 protected:
  DataSpec spec_of(const std::string& yaml) {
    const std::map<std::string, LabelKind> kinds{{"binary", LabelKind::binary},
                                                 {"multiclass", LabelKind::classes},
                                                 {"ordinal", LabelKind::ordered_classes},
                                                 {"regression", LabelKind::real},
                                                 {"count", LabelKind::count}};
    root = Options(parse_yaml(yaml, {"config.yaml", dir.path()}));
    Options heads = root.section("heads", "");
    std::vector<HeadRequest> requests;
    for (const std::string& name : heads.keys()) {
      Options head = heads.section(name, "");
      const LabelKind kind = kinds.at(head.text("type", "regression", ""));
      requests.push_back({name, head, kind, kind == LabelKind::real});
    }
    DataSpec spec = read_data_spec(root, requests);
    root.finish();
    return spec;
  }

  LoadedData load(const std::string& yaml, std::uint64_t seed = 0, const Schema* saved = nullptr) {
    return load_data(spec_of(yaml), seed, executor, {&sources, saved});
  }

  /// Loads `csv` unsplit. `data` adds keys to that section, and `rest` is the other sections.
  LoadedData load_csv(const std::string& csv, const std::string& rest,
                      const std::string& data = "") {
    dir.write("t.csv", csv);
    const std::string split = data.find("split:") == std::string::npos ? "split: none, " : "";
    return load_data(spec_of("data: {table: t.csv, " + split + data + "}\n" + rest), 0, executor);
  }

  /// A schema as a saved model gives it back.
  static Schema saved(const LoadedData& data) {
    return Schema::from_value(parse_yaml(to_yaml(data.schema.to_value())));
  }

  TempDir dir;
  Executor executor{2};
  Sources sources;
  Options root;
};

/// Unstored cells become `blank`.
inline Rows rows_of(const SparseMatrix& matrix, float blank = -9) {
  Rows rows(matrix.rows(), std::vector<float>(matrix.cols, blank));
  for (Index row = 0; row < matrix.rows(); ++row) {
    for (Index entry = matrix.starts[row]; entry < matrix.starts[row + 1]; ++entry) {
      rows[row][matrix.columns[entry]] = matrix.values[entry];
    }
  }
  return rows;
}

inline Rows rows_of(const Features& features) {
  if (features.is_sparse()) return rows_of(features.sparse(), 0);
  Rows rows;
  const ConstMatrixView view = features.dense();
  for (Index row = 0; row < view.rows; ++row)
    rows.emplace_back(view.row(row), view.row(row) + view.cols);
  return rows;
}

inline Rows labels_of(const LoadedData& data, Index head = 0) {
  return rows_of(data.dataset.labels[head].cells);
}

inline std::vector<std::string> task_names(const LoadedData& data, Index head = 0) {
  std::vector<std::string> names;
  for (const TaskSchema& task : data.schema.heads[head].tasks) names.push_back(task.name);
  return names;
}

/// A header, and a line for each number below `rows`.
template <class Line>
std::string csv_of(const std::string& header, int rows, const Line& line) {
  std::string text = header + "\n";
  for (int row = 0; row < rows; ++row) text += line(row) + "\n";
  return text;
}

}  // namespace lacuna::test
