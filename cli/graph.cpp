#include <lacuna/builtin/catalog.h>
#include <lacuna/experiment/experiment.h>
#include <lacuna/graph/dot.h>
#include <lacuna/report/model_picture.h>

#include "command.h"

#include <algorithm>

namespace lacuna::cli {
namespace {

struct GraphArguments {
  ConfigArguments config;
  std::vector<std::string> labelled;
  int threads = 0;
};

std::vector<std::string> trainable_heads(const Model& model) {
  std::vector<std::string> names;
  for (const ModelHead& head : model.heads()) {
    if (std::ranges::any_of(head.tasks, &Task::training_labels)) names.push_back(head.spec.name);
  }
  return names;
}

void draw_graph(const GraphArguments& arguments) {
  Executor executor(arguments.threads);
  const Experiment experiment =
      Experiment::load(arguments.config.load(), builtin_catalog(), executor);
  Model model = experiment.make_model();
  // A Trainer adds its balancer's nodes to the graph.
  const Trainer trainer(model, experiment.data.dataset, experiment.data.split, experiment.recipe,
                        executor);
  DiagramOptions options{.optimizer = experiment.config.at("optimizer").at("type").text()};
  options.labelled = arguments.labelled.empty() ? trainable_heads(model) : arguments.labelled;
  print_result(to_dot(training_diagram(model, options)));
}

}  // namespace

void add_graph(CLI::App& app) {
  const auto [command, arguments] =
      add_command(app, "graph", "Print a training step as Graphviz DOT",
                  "lacuna graph assays.yaml --labelled potency | dot -Tsvg > step.svg", draw_graph);
  arguments->config.add_to(*command);
  command
      ->add_option("--labelled", arguments->labelled,
                   "Draw a batch in which only these heads have labels")
      ->type_name("HEAD");
  add_threads_option(*command, arguments->threads);
}

}  // namespace lacuna::cli
