#include <lacuna/builtin/catalog.h>
#include <lacuna/experiment/predictions.h>
#include <lacuna/experiment/run_folder.h>
#include <lacuna/io/atomic_file.h>

#include "command.h"

#include <fmt/core.h>

#include <iostream>

namespace lacuna::cli {
namespace {

struct PredictArguments {
  std::string run;
  std::vector<std::string> inputs;
  std::string out;
  int threads = 0;
};

void predict(const PredictArguments& arguments) {
  const std::string model_path = RunFolder::find_model(arguments.run);
  const Model model = Model::load(model_path, builtin_catalog());
  const Input input = Input::from_arguments(arguments.inputs);
  Executor executor(arguments.threads);
  if (arguments.out.empty() || arguments.out == "-") {
    print_warnings(
        write_predictions(model, input, PredictionFormat::csv, std::cout, executor).warnings);
    return;
  }
  refuse_to_replace(arguments.out, model_path);
  refuse_to_replace(arguments.out, input.path);
  for (const auto& [name, path] : input.named) refuse_to_replace(arguments.out, path);
  for (const char* suffix : {".gz", ".npz", ".xlsx", ".parquet"}) {
    if (arguments.out.ends_with(suffix)) {
      throw InputError(
          fmt::format("--out {}: predictions are written as .csv or .npy", arguments.out));
    }
  }
  AtomicFile file(arguments.out);
  const auto format =
      arguments.out.ends_with(".npy") ? PredictionFormat::npy : PredictionFormat::csv;
  const PredictionSummary summary =
      write_predictions(model, input, format, file.stream(), executor);
  file.commit();
  print_warnings(summary.warnings);
  print_note(fmt::format("Wrote {} to {}\n", count_of(summary.rows, "row"), arguments.out));
}

}  // namespace

void add_predict(CLI::App& app) {
  const auto [command, arguments] =
      add_command(app, "predict", "Predict every task for every row of new data",
                  "lacuna predict runs/first new.csv --out predictions.csv", predict);
  command->add_option("RUN", arguments->run, "A run folder, or a model file")->required();
  command->add_option("INPUT", arguments->inputs, "A table or matrix; further ones as GROUP=FILE")
      ->required();
  command
      ->add_option("--out", arguments->out,
                   "A .csv or .npy file; by default CSV to standard output")
      ->type_name("FILE");
  add_threads_option(*command, arguments->threads);
}

}  // namespace lacuna::cli
