#include <lacuna/builtin/catalog.h>
#include <lacuna/experiment/predictions.h>
#include <lacuna/experiment/run_folder.h>
#include <lacuna/experiment/saved_runs.h>
#include <lacuna/io/atomic_file.h>

#include "command.h"

#include <fmt/core.h>

#include <cctype>
#include <iostream>

namespace lacuna::cli {
namespace {

struct PredictArguments {
  RunArguments runs;
  std::vector<std::string> inputs;
  ReadingArguments reading;
  std::string out;
  PredictionChoice choice;
  int threads = 0;
};

void predict(const PredictArguments& arguments) {
  const SavedRuns saved = SavedRuns::load(arguments.runs.paths(), builtin_catalog());
  Input input = Input::from_arguments(arguments.inputs);
  input.settings = arguments.reading.settings();
  Executor executor(arguments.threads);
  const auto write = [&](PredictionFormat format, std::ostream& out) {
    const PredictionSummary summary =
        write_predictions(saved.ensemble(), input, format, out, executor, arguments.choice);
    note_ensemble(std::ssize(saved.models));
    print_warnings(summary.warnings);
    return summary.rows;
  };
  if (arguments.out.empty() || arguments.out == "-") {
    write(PredictionFormat::csv, std::cout);
    return;
  }
  for (const std::string& run : saved.runs)
    refuse_to_replace(arguments.out, RunFolder::find_model(run));
  refuse_to_replace(arguments.out, input.path);
  for (const auto& [name, path] : input.named) refuse_to_replace(arguments.out, path);
  std::string name = arguments.out;
  for (char& letter : name)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  for (const char* suffix : {".gz", ".npz", ".xlsx", ".parquet"}) {
    if (name.ends_with(suffix)) {
      throw InputError(
          fmt::format("--out {}: predictions are written as .csv or .npy", arguments.out));
    }
  }
  AtomicFile file(arguments.out);
  const auto format = name.ends_with(".npy") ? PredictionFormat::npy : PredictionFormat::csv;
  const Index rows = write(format, file.stream());
  file.commit();
  print_note(fmt::format("Wrote {} to {}\n", count_of(rows, "row"), arguments.out));
}

}  // namespace

void add_predict(CLI::App& app) {
  const auto [command, arguments] =
      add_command(app, "predict", "Predict every task for every row of new data",
                  "lacuna predict runs/first new.csv --out predictions.csv", predict);
  arguments->runs.add_to(*command);
  command->add_option("INPUT", arguments->inputs, "A table or matrix; further ones as GROUP=FILE")
      ->required();
  command
      ->add_option("--out", arguments->out,
                   "A .csv or .npy file; by default CSV to standard output")
      ->type_name("FILE");
  PredictionChoice& choice = arguments->choice;
  command->add_option("--tasks", choice.tasks, "Only these tasks: names or globs")
      ->type_name("GLOB");
  command->add_flag("--spread", choice.spread, "Add TASK:spread, the deviation between the models");
  command->add_flag("--embeddings", choice.embeddings,
                    "Write the trunk's outputs in place of tasks");
  arguments->reading.add_to(*command);
  add_threads_option(*command, arguments->threads);
}

}  // namespace lacuna::cli
