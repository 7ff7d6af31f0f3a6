#pragma once

#include <lacuna/builtin/catalog.h>
#include <lacuna/core/yaml.h>
#include <lacuna/model/predictor.h>

#include "support/errors.h"
#include "support/gradient_check.h"

#include <numeric>
#include <string>
#include <vector>

namespace lacuna::test {

inline const Catalog& example_catalog() {
  static const Catalog catalog = builtin_catalog();
  return catalog;
}

/// A small simulated problem with every kind of feature group, and two heads, "first" and "second",
/// of the same config. A head's tasks have four, three and no classes, and the last has no label.
struct Example {
  static constexpr Index kRows = 24;
  static constexpr Index kTasks = 3;
  enum Group { kDense, kSparse, kEmbedded, kSequence };

  Architecture architecture;
  Schema schema;
  Dataset dataset;
  std::vector<Index> rows = std::vector<Index>(kRows);

  /// Both are YAML.
  Example(const std::string& trunk, const std::string& head)
      : architecture(Architecture::from_value(parse_yaml("{trunk: " + trunk + ", heads: {first: " +
                                                         head + ", second: " + head + "}}"),
                                              example_catalog())) {
    std::iota(rows.begin(), rows.end(), 0);
    add_features();
    for (const HeadSpec& spec : architecture.heads) add_labels(spec);
  }

  Model model() const { return {architecture, schema, dataset, rows, 7}; }

 private:
  void add_features() {
    schema.features = {{.name = "dense", .width = 3},
                       {.name = "sparse", .width = 40, .sparse = true},
                       {.name = "site",
                        .width = 33,
                        .sparse = true,
                        .embedding = 2,
                        .category_starts = {0, 3, 33}},
                       {.name = "visits", .width = 4, .steps = 2}};
    Matrix one_hot(kRows, 33);
    for (const Index row : rows) {
      one_hot(row, row % 3) = 1;
      if (row != 5) one_hot(row, 3 + Random(3).below(30, row)) = 1;
    }
    dataset.features = {{SharedMatrix(random_values(kRows, 3, 1))},
                        {nonzeros_of(random_values(kRows, 40, 2, 0.06))},
                        {nonzeros_of(one_hot)},
                        {SharedMatrix(random_values(kRows, 4, 4))}};
  }

  void add_labels(const HeadSpec& spec) {
    const LabelKind kind = spec.head->label_kind();
    HeadSchema head{spec.name, kind, {{spec.name + ".0"}, {spec.name + ".1"}, {spec.name + ".2"}}};
    if (kind == LabelKind::classes || kind == LabelKind::ordered_classes) {
      head.tasks[0].classes = {"a", "b", "c", "d"};
      head.tasks[1].classes = {"a", "b", "c"};
    }
    schema.heads.push_back(head);
    const Random draws = Random(5).fork(spec.name);
    Labels& labels = dataset.labels.emplace_back(Labels{{.cols = kTasks}});
    for (const Index row : rows) {
      for (Index task = 0; task < kTasks - 1; ++task) {
        const Random cell = draws.fork(row * kTasks + task);
        if (cell.uniform(0) > 0.4F) continue;
        const auto whole =
            static_cast<float>(cell.below(kind == LabelKind::binary ? 2 : 4 - task, 1));
        labels.cells.push(task, kind == LabelKind::real ? 10 + 5 * cell.uniform(1) : whole);
        labels.weights.push_back(0.5F + cell.uniform(2));
        const bool censored = spec.loss->accepts_censoring() && cell.uniform(3) < 0.5F;
        labels.censors.push_back(static_cast<Censor>(censored ? 2 * cell.below(2, 4) - 1 : 0));
      }
      labels.cells.end_row();
    }
  }
};

struct Variant {
  std::string trunk;
  std::string head;

  friend void PrintTo(const Variant& variant, std::ostream* out) {
    *out << variant.trunk << " with " << variant.head;
  }
};

/// Every registered head with every loss that fits it, with and without towers; every registered
/// trunk; and the options that change a model's structure.
inline std::vector<Variant> every_variant() {
  const std::string small = "{type: mlp, hidden: [5], activation: tanh}";
  std::vector<Variant> variants;
  for (const auto& head : example_catalog().heads.entries()) {
    Options defaults;
    for (const auto& loss : example_catalog().losses.entries()) {
      if (head.make(defaults)->output_kind() != loss.make(defaults)->output_kind()) continue;
      variants.push_back({small, "{type: " + head.name + ", loss: " + loss.name + "}"});
    }
    variants.push_back({small, "{type: " + head.name + ", hidden: [4, 3], activation: gelu}"});
  }
  for (const char* head :
       {"{type: gaussian, transform: log10, offset: 1}", "{type: regression, standardize: false}",
        "{type: quantile, quantiles: [0.2, 0.9], transform: log}"}) {
    variants.push_back({small, head});
  }
  for (const std::string& trunk : example_catalog().trunks.names())
    variants.push_back({trunk, "binary"});
  for (const char* trunk :
       {"{hidden: []}", "{hidden: [], input_dropout: 0.3}",
        "{hidden: [6, 6, 6, 4], layer_norm: true, residual: true, activation: silu}",
        "{hidden: [6, 6], dropout: 0.3, input_dropout: 0.3, residual: true}",
        "{type: mmoe, experts: 3, hidden: [4, 4], activation: gelu, layer_norm: true}",
        "{type: ple, levels: 3, private_experts: 2, hidden: [4], activation: tanh}",
        "{type: ple, levels: 1, shared_experts: 1, hidden: [4], input_dropout: 0.2}"}) {
    variants.push_back({trunk, "regression"});
  }
  return variants;
}

inline Matrix predictions_of(const Model& model, const Dataset& dataset) {
  Executor executor(1);
  return Matrix(Predictor(model, executor).predict(dataset));
}

}  // namespace lacuna::test
