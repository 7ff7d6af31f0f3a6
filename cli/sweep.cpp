#include <lacuna/builtin/catalog.h>
#include <lacuna/experiment/sweep/sweep.h>

#include "command.h"
#include "stop_signal.h"

#include <fmt/core.h>

namespace lacuna::cli {
namespace {

struct SweepArguments {
  ConfigArguments config;
  std::string out;
  int threads = 0;
  int jobs = 0;
  bool resume = false;
  bool force = false;
};

// A line on standard error for each run.
class SweepDisplay final : public SweepObserver {
 public:
  void on_start(const SweepResults& results, const DataSummary& data, Index runs) override {
    select_ = results.spec.select;
    for (const Trial& trial : results.trials) total_ += std::ssize(trial.runs);
    done_ = total_ - runs;
    print_note(data.describe());
    print_warnings(data.warnings);
    print_note(fmt::format("Sweeping {} in {}{}\n", count_of(std::ssize(results.trials), "trial"),
                           count_of(total_, "run"),
                           done_ > 0 ? fmt::format(", {} of them finished before", done_) : ""));
  }

  void on_run(const Trial& trial, const TrialRun& run, double seconds) override {
    const std::string total = std::to_string(total_);
    const std::string count = ++done_ <= total_
                                  ? fmt::format("{:>{}}/{}", done_, total.size(), total)
                                  : "again, for its model:";
    const std::string outcome = run.failure.empty()
                                    ? fmt::format("valid {} {:.4f}", printable(select_),
                                                  run.scores.at("valid").at(select_).number())
                                    : "failed: " + run.failure;
    print_note(fmt::format("{}  {}  {}  {:.1f} s  {}\n", count, run.folder,
                           describe_settings(trial), seconds, outcome));
  }

 private:
  std::string select_;
  Index total_ = 0;
  Index done_ = 0;
};

void sweep(const SweepArguments& arguments) {
  SweepDisplay display;
  SweepSettings settings{
      .directory = arguments.out.empty() ? arguments.config.default_folder() : arguments.out,
      .threads = arguments.threads,
      .jobs = arguments.jobs,
      .observer = &display,
      .stop = &stop_on_signals()};
  if (arguments.resume) settings.earlier = EarlierRun::resume;
  if (arguments.force) settings.earlier = EarlierRun::replace;
  const SweepResults results = run_sweep(arguments.config.load(), builtin_catalog(), settings);
  print_note("\n");
  print_result(results.to_text());
  if (results.ranked().empty()) throw Error("every trial failed");
  print_note(fmt::format("\nThe tables and best.yaml are in {}\n", settings.directory));
}

}  // namespace

void add_sweep(CLI::App& app) {
  const auto [command, arguments] = add_command(
      app, "sweep", "Compare settings over seeds and folds, as the config's sweep section says",
      "lacuna sweep assays.yaml --out runs/rates --set sweep.seeds=5", sweep);
  arguments->config.add_to(*command);
  command
      ->add_option("--out", arguments->out,
                   "The sweep's folder; by default runs/ and the config's name")
      ->type_name("DIR");
  add_threads_option(*command, arguments->threads);
  command
      ->add_option("--jobs", arguments->jobs,
                   "Runs at once; by default one a thread. Fewer need less memory")
      ->check(CLI::Range(1, 1024).description(""));
  CLI::Option* resume =
      command->add_flag("--resume", arguments->resume, "Train only the runs that the folder lacks");
  command->add_flag("--force", arguments->force, "Replace an earlier sweep in the folder")
      ->excludes(resume);
}

}  // namespace lacuna::cli
