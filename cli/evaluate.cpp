#include <lacuna/builtin/catalog.h>
#include <lacuna/core/json.h>
#include <lacuna/experiment/saved_runs.h>

#include "command.h"

namespace lacuna::cli {
namespace {

struct EvaluateArguments {
  RunArguments runs;
  std::vector<std::string> inputs;
  ReadingArguments reading;
  bool json = false;
  int threads = 0;
};

void evaluate(const EvaluateArguments& arguments) {
  const Catalog catalog = builtin_catalog();
  const SavedRuns saved = SavedRuns::load(arguments.runs.paths(), catalog);
  Executor executor(arguments.threads);
  const auto score = [&] {
    if (arguments.inputs.empty()) {
      if (!arguments.reading.assignments.empty())
        throw InputError("--set needs an INPUT to apply to");
      return saved.score_held_out(catalog, executor);
    }
    Input input = Input::from_arguments(arguments.inputs);
    input.settings = arguments.reading.settings();
    return saved.score(input, executor);
  };
  const auto [metrics, warnings] = score();
  note_ensemble(std::ssize(saved.models));
  print_warnings(warnings);
  print_result(arguments.json ? to_json(metrics, 2) + "\n" : format_parts(metrics));
}

}  // namespace

void add_evaluate(CLI::App& app) {
  const auto [command, arguments] = add_command(
      app, "evaluate", "Score a model on its own held-out rows, or on other labelled data",
      "lacuna evaluate runs/first holdout.csv --json", evaluate);
  arguments->runs.add_to(*command);
  command->add_option("INPUT", arguments->inputs,
                      "A table or matrix; further ones as GROUP=FILE or HEAD=FILE");
  command->add_flag("--json", arguments->json, "Print every score, in the shape of metrics.json");
  arguments->reading.add_to(*command);
  add_threads_option(*command, arguments->threads);
}

}  // namespace lacuna::cli
