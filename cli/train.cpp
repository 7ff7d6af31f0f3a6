#include <lacuna/builtin/catalog.h>
#include <lacuna/experiment/run.h>
#include <lacuna/train/distributed/cores.h>

#include "command.h"
#include "launch.h"
#include "progress.h"
#include "stop_signal.h"

#include <fmt/core.h>

namespace lacuna::cli {
namespace {

struct TrainArguments {
  ConfigArguments config;
  std::string out;
  int threads = 0;
  bool resume = false;
  bool force = false;
  Collective* ranks = nullptr;
};

void print_serious(const std::vector<Finding>& findings) {
  for (const Finding& finding : findings) {
    if (!finding.serious) continue;
    print_note(fmt::format("\nwarning: {}\n  {}\n", finding.message, finding.remedy));
  }
}

void train(const TrainArguments& arguments) {
  const Value config = arguments.config.load();
  ProgressDisplay progress;
  RunSettings settings{
      .directory = arguments.out.empty() ? arguments.config.default_folder() : arguments.out,
      .observers = {&progress},
      .ranks = arguments.ranks};
  if (arguments.resume) settings.earlier = EarlierRun::resume;
  if (arguments.force) settings.earlier = EarlierRun::replace;
  const Catalog catalog = builtin_catalog();
  Experiment::check(config, catalog);
  check_run_folder(settings);
  if (config.find("sweep") != nullptr)
    print_note("Training the config once, as it stands; 'lacuna sweep' runs its sweep section\n");

  Executor executor = make_executor(arguments.threads, arguments.ranks);
  Experiment experiment = Experiment::load(config, catalog, executor);
  print_note(experiment.data.summary.describe());
  print_warnings(experiment.data.summary.warnings);
  if (experiment.transfer) {
    const Transfer::Outcome outcome =
        experiment.transfer->describe(experiment.architecture, experiment.data.schema);
    print_note(outcome.summary + "\n");
    print_warnings(outcome.warnings);
  }
  settings.stop = &stop_on_signals();
  const RunResult result = run(experiment, settings, executor);
  if (!leads(arguments.ranks)) return;
  print_note(describe_traffic(result.metrics) + "\n");
  print_result(format_parts(result.metrics));
  print_serious(result.findings);
  print_note(fmt::format("\nThe run is in {}; its report.html shows what training did\n",
                         settings.directory));
}

}  // namespace

void add_train(CLI::App& app, Collective* ranks) {
  const auto [command, arguments] =
      add_command(app, "train", "Train a model, score it, and write a run folder",
                  "lacuna train assays.yaml --out runs/first --set optimizer.lr=3e-4", train);
  arguments->ranks = ranks;
  arguments->config.add_to(*command);
  command
      ->add_option("--out", arguments->out,
                   "The run folder; by default runs/ and the config's name")
      ->type_name("RUN");
  add_threads_option(*command, arguments->threads);
  CLI::Option* resume =
      command->add_flag("--resume", arguments->resume, "Go on from the folder's checkpoint");
  command->add_flag("--force", arguments->force, "Replace an earlier run in the folder")
      ->excludes(resume);
}

}  // namespace lacuna::cli
