#include <lacuna/builtin/catalog.h>
#include <lacuna/core/json.h>
#include <lacuna/core/yaml.h>
#include <lacuna/data/input.h>
#include <lacuna/experiment/plan.h>
#include <lacuna/experiment/run.h>
#include <lacuna/experiment/run_folder.h>
#include <lacuna/experiment/run_identity.h>
#include <lacuna/io/atomic_file.h>
#include <lacuna/model/label_check.h>

#include "command.h"

#include <filesystem>

namespace lacuna::cli {
namespace {

struct EvaluateArguments {
  std::string run;
  std::vector<std::string> inputs;
  bool json = false;
  int threads = 0;
};

bool same_tasks(const Schema& a, const Schema& b) {
  return std::ranges::equal(a.heads, b.heads, [](const HeadSchema& x, const HeadSchema& y) {
    return std::ranges::equal(x.tasks, y.tasks, [](const TaskSchema& s, const TaskSchema& t) {
      return s.name == t.name && s.classes == t.classes;
    });
  });
}

Value score_own_data(const Model& model, const RunFolder& folder, const Catalog& catalog,
                     Executor& executor) {
  if (!std::filesystem::exists(folder.config())) {
    throw InputError(
        folder.directory() +
        ": without a run's config.yaml, name the data to score: lacuna evaluate RUN INPUT");
  }
  const Experiment experiment = Experiment::load(load_yaml(folder.config()), catalog, executor,
                                                 {.pretrained = &model.schema()});
  if (!same_tasks(experiment.data.schema, model.schema())) {
    throw InputError(folder.config() +
                     ": its data now has other tasks or classes than the model; name the data to "
                     "score: lacuna evaluate RUN INPUT");
  }
  if (std::filesystem::exists(folder.metrics())) {
    const Value saved = parse_json(read_file(folder.metrics()), folder.metrics());
    if (saved.at("run").at("data_fingerprint").text() != fingerprint_of(experiment.data)) {
      print_warnings(
          std::vector<std::string>{"the data has changed since training, so rows that were trained "
                                   "on may be among those scored"});
    }
  }
  return score_splits(model, experiment.data, experiment.recipe.training.means, executor);
}

Value score_input(const Model& model, const RunFolder& folder, const Input& input,
                  Executor& executor) {
  MeanFilter filter;
  if (std::filesystem::exists(folder.config())) {
    Options config(load_yaml(folder.config()));
    filter = read_means(config);
  }
  const LoadedData data = load_labelled(model.schema(), input, executor);
  print_warnings(data.summary.warnings);
  check_labels(model.architecture().heads, model.schema(), data.dataset, &data.places);
  return score_splits(model, data, filter, executor);
}

void evaluate(const EvaluateArguments& arguments) {
  const Catalog catalog = builtin_catalog();
  const Model model = Model::load(RunFolder::find_model(arguments.run), catalog);
  const RunFolder folder(arguments.run);
  Executor executor(arguments.threads);
  const Value metrics =
      arguments.inputs.empty()
          ? score_own_data(model, folder, catalog, executor)
          : score_input(model, folder, Input::from_arguments(arguments.inputs), executor);
  print_result(arguments.json ? to_json(metrics, 2) + "\n" : format_parts(metrics));
}

}  // namespace

void add_evaluate(CLI::App& app) {
  const auto [command, arguments] = add_command(
      app, "evaluate", "Score a model on its own held-out rows, or on other labelled data",
      "lacuna evaluate runs/first holdout.csv --json", evaluate);
  command->add_option("RUN", arguments->run, "A run folder, or a model file")->required();
  command->add_option("INPUT", arguments->inputs,
                      "A table or matrix; further ones as GROUP=FILE or HEAD=FILE");
  command->add_flag("--json", arguments->json, "Print every score, in the shape of metrics.json");
  add_threads_option(*command, arguments->threads);
}

}  // namespace lacuna::cli
