#pragma once

#include <lacuna/builtin/catalog.h>
#include <lacuna/core/yaml.h>
#include <lacuna/train/trainer.h>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <functional>
#include <map>
#include <numeric>
#include <string>
#include <vector>

namespace lacuna::test {

inline const Catalog& catalog() {
  static const Catalog builtin = builtin_catalog();
  return builtin;
}

/// A plug-in from a config's words, such as "{type: adam, lr: 0.1}".
template <class Interface>
std::shared_ptr<Interface> plugin(const Registry<Interface>& registry, const Value& config) {
  const Options options(config.is_map() ? config : Value::map({{"type", config}}));
  std::shared_ptr<Interface> made = registry.create(options);
  options.finish();
  return made;
}

inline std::vector<Index> first_rows(Index count) {
  std::vector<Index> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

struct Problem {
  Schema schema;
  Dataset dataset;

  void add_features(Features features) {
    schema.features.push_back({.name = features.is_sparse() ? "sparse" : "dense",
                               .width = features.cols(),
                               .sparse = features.is_sparse()});
    dataset.features.push_back(std::move(features));
  }

  /// In a head with classes, the first task has 3, the next 4, and so on.
  void add_head(const std::string& name, LabelKind kind, Labels labels) {
    HeadSchema& head = schema.heads.emplace_back(HeadSchema{name, kind});
    for (Index t = 0; t < labels.tasks(); ++t) {
      TaskSchema& task = head.tasks.emplace_back(TaskSchema{name + "." + std::to_string(t)});
      for (Index c = 0; kind == LabelKind::classes && c < 3 + t; ++c) {
        task.classes.push_back(std::to_string(c));
      }
    }
    dataset.labels.push_back(std::move(labels));
  }
};

/// Random features, dense and then sparse, and random labels for three heads: binary `flags`,
/// multiclass `kinds` and regression `values`. The last two have two tasks each.
struct Simulation {
  static constexpr Index kFlags = 0;
  static constexpr Index kKinds = 1;
  static constexpr Index kValues = 2;

  Index rows = 48;
  Index dense = 3;
  Index sparse = 6;
  Index flags = 2;
  std::function<bool(Index row, Index head, Index task)> labelled = [](Index row, Index head,
                                                                       Index task) {
    return (head == kFlags && task == 0) || Random(1).fork(head).fork(task).uniform(row) < 0.25F;
  };
  std::function<bool(Index row, Index feature)> has_feature = [](Index row, Index feature) {
    return Random(2).fork(row).uniform(feature) < 0.2F;
  };

  Problem problem() const {
    Problem problem;
    Matrix numbers(rows, dense);
    for (Index i = 0; i < numbers.size(); ++i) numbers.data()[i] = Random(3).uniform(i) - 0.5F;
    problem.add_features({SharedMatrix(std::move(numbers))});
    SparseMatrix counts{.cols = sparse};
    for (Index row = 0; row < rows; ++row) {
      for (Index feature = 0; feature < sparse; ++feature) {
        if (has_feature(row, feature)) counts.push(feature, 1 + Random(4).uniform(row + feature));
      }
      counts.end_row();
    }
    problem.add_features({std::move(counts)});
    problem.add_head("flags", LabelKind::binary, labels(kFlags, flags, 2));
    problem.add_head("kinds", LabelKind::classes, labels(kKinds, 2, 3));
    problem.add_head("values", LabelKind::real, labels(kValues, 2, 100));
    return problem;
  }

  Labels labels(Index head, Index tasks, Index levels) const {
    Labels result{.cells = {.cols = tasks}};
    for (Index row = 0; row < rows; ++row) {
      for (Index task = 0; task < tasks; ++task) {
        const Index level = Random(5).fork(head).fork(task).below(levels, row);
        if (labelled(row, head, task)) result.cells.push(task, static_cast<float>(level));
      }
      result.cells.end_row();
    }
    return result;
  }
};

/// The bits of everything that a checkpoint would hold, by name.
class StateBits final : public Archive {
 public:
  template <class Stateful>
  static StateBits of(Stateful& stateful) {
    StateBits bits;
    stateful.archive(bits);
    return bits;
  }

  /// The names of the entries that are not the same in both.
  std::vector<std::string> differences(const StateBits& other) const {
    std::vector<std::string> names;
    for (const auto& [name, bytes] : entries_) {
      const auto found = other.entries_.find(name);
      if (found == other.entries_.end() || found->second != bytes) names.push_back(name);
    }
    if (entries_.size() != other.entries_.size()) names.emplace_back("the number of entries");
    return names;
  }

  bool is_loading() const override { return false; }
  bool has_value(const std::string&) const override { return true; }
  void array(const std::string& name, std::span<float> values) override { keep(name, values); }
  void array(const std::string& name, std::span<double> values) override { keep(name, values); }
  void array(const std::string& name, std::span<Index> values) override { keep(name, values); }
  void value(const std::string& name, Value& value) override { entries_[name] = to_yaml(value); }

 private:
  template <class T>
  void keep(const std::string& name, std::span<T> values) {
    entries_[name].assign(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  }

  std::map<std::string, std::string> entries_;
};

/// What to train a Simulation with. Without training rows, all rows train.
struct RunSetup {
  Value architecture = parse_yaml(R"(
      trunk: {type: mlp, hidden: [8, 5], activation: tanh}
      heads: {flags: binary, kinds: multiclass,
              values: {type: regression, hidden: [4], activation: tanh}})");
  Recipe recipe{.rule = plugin(catalog().optimizers, parse_yaml("{type: adam, lr: 0.01}")),
                .training = {.epochs = 1, .batch_size = 4, .shuffle = false}};
  Split split;
  int threads = 1;
};

/// A model and its Trainer, with hooks into the run.
class Training final : public Observer {
 public:
  Training(Problem data, const RunSetup& setup)
      : problem(std::move(data)),
        executor(setup.threads),
        model(Architecture::from_value(setup.architecture, catalog()), problem.schema,
              problem.dataset, first_rows(problem.dataset.rows()), 7),
        trainer(model, problem.dataset, completed(setup.split), setup.recipe, executor) {
    trainer.observe(*this);
  }

  Parameter& parameter(std::string_view name) {
    return model.graph().find_parameter(name).parameter();
  }
  StateBits state_bits() { return StateBits::of(trainer); }
  /// Trains to the end, and returns the state there.
  StateBits fit() {
    trainer.fit();
    return state_bits();
  }

  Problem problem;
  Executor executor;
  Model model;
  Trainer trainer;
  /// Both are told the step's number, from 1.
  std::function<void(Index, std::span<const Gradient>)> before_update;
  std::function<void(Index, const StepReport&)> after_step;
  std::function<void(const EpochReport&)> after_epoch;

 private:
  Split completed(Split split) const {
    if (split.train.empty()) split.train = first_rows(problem.dataset.rows());
    return split;
  }
  void on_gradients(Trainer&, std::span<const Gradient> gradients) override {
    if (before_update) before_update(trainer.optimizer().steps() + 1, gradients);
  }
  void on_step(Trainer&, const StepReport& report) override {
    if (after_step) after_step(trainer.optimizer().steps(), report);
  }
  void on_epoch(Trainer&, const EpochReport& report) override {
    if (after_epoch) after_epoch(report);
  }
};

inline std::vector<float> values_of(ConstMatrixView matrix) {
  const Matrix packed(matrix);
  return {packed.values().begin(), packed.values().end()};
}

}  // namespace lacuna::test
