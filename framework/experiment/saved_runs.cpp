#include <lacuna/core/json.h>
#include <lacuna/core/yaml.h>
#include <lacuna/data/sources.h>
#include <lacuna/experiment/plan.h>
#include <lacuna/experiment/run.h>
#include <lacuna/experiment/run_identity.h>
#include <lacuna/experiment/saved_runs.h>
#include <lacuna/experiment/sweep/folder.h>
#include <lacuna/io/atomic_file.h>
#include <lacuna/model/label_check.h>

#include <algorithm>
#include <filesystem>

namespace lacuna {
namespace {

constexpr std::string_view kNameTheData = "name the data to score: lacuna evaluate RUN INPUT";

void warn_once(std::vector<std::string>& warnings, const std::string& warning) {
  if (std::ranges::count(warnings, warning) == 0) warnings.push_back(warning);
}

bool has_same_tasks(const Schema& a, const Schema& b) {
  return std::ranges::equal(a.heads, b.heads, [](const HeadSchema& x, const HeadSchema& y) {
    return std::ranges::equal(x.tasks, y.tasks, [](const TaskSchema& s, const TaskSchema& t) {
      return s.name == t.name && s.classes == t.classes;
    });
  });
}

MeanFilter means_of(const RunFolder& folder) {
  if (!std::filesystem::exists(folder.config())) return {};
  Options config(load_yaml(folder.config()));
  return read_means(config);
}

LoadedData load_own_data(const RunFolder& folder, const Model& model, const Catalog& catalog,
                         Sources& sources, Executor& executor) {
  if (!std::filesystem::exists(folder.config())) {
    throw InputError(folder.directory() + ": without a run's config.yaml, " +
                     std::string(kNameTheData));
  }
  Value config = load_yaml(folder.config());
  config.erase("transfer");  // the model that it started from may be gone
  LoadedData data = Experiment::load(config, catalog, executor, {&sources, &model.schema()}).data;
  if (!has_same_tasks(data.schema, model.schema())) {
    throw InputError(folder.config() +
                     ": its data now has other tasks or classes than the model; " +
                     std::string(kNameTheData));
  }
  return data;
}

bool has_changed(const RunFolder& folder, const LoadedData& data) {
  if (!std::filesystem::exists(folder.metrics())) return false;
  const Value saved = parse_json(read_file(folder.metrics()), folder.metrics());
  return saved.at("run").at("data_fingerprint").text() != fingerprint_of(data);
}

// The members' outputs on one part of the split, for as long as they agree on its rows.
struct SharedPart {
  std::string name;
  std::vector<Index> rows;
  std::vector<std::vector<HeadOutcomes>> outcomes;
  bool differs = false;

  void add(const Model& model, const Dataset& dataset, const std::vector<Index>& own_rows,
           Executor& executor) {
    differs |= !outcomes.empty() && own_rows != rows;
    if (differs) return;
    rows = own_rows;
    outcomes.push_back(collect_outcomes(model, dataset, rows, executor));
  }

  void score(const Ensemble& ensemble, MeanFilter filter, Executor& executor,
             Value& metrics) const {
    if (differs || rows.empty()) return;
    metrics[name] = describe_part(ensemble.evaluate(outcomes, executor, filter), ensemble.heads(),
                                  std::ssize(rows));
  }
};

}  // namespace

SavedRuns SavedRuns::load(std::span<const std::string> paths, const Catalog& catalog) {
  SavedRuns saved;
  for (const std::string& path : paths) {
    for (std::string& run : SweepFolder::runs_at(path)) {
      saved.models.push_back(Model::load(RunFolder::find_model(run), catalog));
      saved.runs.push_back(std::move(run));
    }
  }
  return saved;
}

SavedRuns::Scored SavedRuns::score_held_out(const Catalog& catalog, Executor& executor) const {
  const Ensemble all = ensemble();
  Sources sources({.keeps_matrices = models.size() > 1});
  Scored scored{Value::map()};
  SharedPart train{"train"};
  SharedPart valid{"valid"};
  SharedPart test{"test"};
  for (std::size_t m = 0; m < models.size(); ++m) {
    const RunFolder folder(runs[m]);
    const LoadedData data = load_own_data(folder, models[m], catalog, sources, executor);
    if (has_changed(folder, data)) {
      warn_once(scored.warnings,
                "the data has changed since training, so rows that were trained on may be among "
                "those scored");
    }
    const Split& split = data.split;
    const bool holds_out = !split.valid.empty() || !split.test.empty();
    train.add(models[m], data.dataset, holds_out ? std::vector<Index>() : split.train, executor);
    valid.add(models[m], data.dataset, split.valid, executor);
    test.add(models[m], data.dataset, split.test, executor);
  }
  const MeanFilter filter = means_of(RunFolder(runs.front()));
  for (const SharedPart* part : {&train, &valid, &test}) {
    part->score(all, filter, executor, scored.metrics);
    if (!part->differs) continue;
    scored.warnings.push_back("the models differ in their " + part->name +
                              " rows, so those are not scored: some have trained on them");
  }
  if (scored.metrics.size() == 0)
    throw InputError("no rows were held out from every model; " + std::string(kNameTheData));
  return scored;
}

SavedRuns::Scored SavedRuns::score(const Input& input, Executor& executor) const {
  const Ensemble all = ensemble();
  Sources sources({.keeps_matrices = models.size() > 1});
  Input shared = input;
  if (shared.sources == nullptr) shared.sources = &sources;
  Scored scored{Value::map()};
  SharedPart test{"test"};
  for (const Model& model : models) {
    const LoadedData data = load_labelled(model.schema(), shared, executor);
    for (const std::string& warning : data.summary.warnings) warn_once(scored.warnings, warning);
    check_labels(model.architecture().heads, model.schema(), data.dataset, &data.places);
    test.add(model, data.dataset, data.split.test, executor);
  }
  if (test.differs) throw InputError(input.path + ": some of the models cannot read every row");
  test.score(all, means_of(RunFolder(runs.front())), executor, scored.metrics);
  return scored;
}

}  // namespace lacuna
