#include <lacuna/builtin/catalog.h>
#include <lacuna/core/json.h>
#include <lacuna/core/memory_limit.h>
#include <lacuna/data/audit.h>
#include <lacuna/experiment/experiment.h>

#include "command.h"

#include <fmt/core.h>

namespace lacuna::cli {
namespace {

struct CheckArguments {
  ConfigArguments config;
  bool json = false;
  int threads = 0;
};

void check(const CheckArguments& arguments) {
  Executor executor(arguments.threads);
  const Experiment experiment =
      Experiment::load(arguments.config.load(), builtin_catalog(), executor);
  const TrainingSettings& training = experiment.recipe.training;
  Model model = experiment.make_model();
  const Trainer trainer(model, experiment.data.dataset, experiment.data.split, experiment.recipe,
                        executor);
  const DataAudit audit = audit_data(experiment.data, training.batch_size * training.accumulate);
  const double bytes = trainer.bytes_needed() + audit.data_bytes;
  print_warnings(experiment.data.summary.warnings);
  if (arguments.json) {
    const Value report = Value::map({{"data", experiment.data.summary.to_value()},
                                     {"audit", audit.to_value()},
                                     {"weights", model.weight_count()},
                                     {"memory_bytes", bytes},
                                     {"config", experiment.config}});
    return print_result(to_json(report, 2) + "\n");
  }
  print_result(fmt::format(
      "{}\n{}\nThe model has {}. Training needs about {} of memory in all, of {} here.\n",
      experiment.data.summary.describe(), audit.describe(),
      count_of(model.weight_count(), "weight"), format_bytes(bytes),
      format_bytes(memory_limit_bytes())));
}

}  // namespace

void add_check(CLI::App& app) {
  const auto [command, arguments] =
      add_command(app, "check", "Read and audit a config and its data, and train nothing",
                  "lacuna check assays.yaml", check);
  arguments->config.add_to(*command);
  command->add_flag("--json", arguments->json, "Print the audit of every task as JSON");
  add_threads_option(*command, arguments->threads);
}

}  // namespace lacuna::cli
