// What bench/run measures through the library, because the command line cannot show it.
#include <lacuna/builtin/catalog.h>
#include <lacuna/core/yaml.h>
#include <lacuna/data/input.h>
#include <lacuna/experiment/experiment.h>
#include <lacuna/model/predictor.h>

#include <chrono>
#include <iostream>

namespace lacuna {
namespace {

// Training with no logging, diagnostics or checkpoints.
void train_bare(const std::string& path, const std::string& epochs) {
  Value config = load_yaml(path);
  apply_assignment(config, "training.epochs=" + epochs);
  Executor executor;
  const Experiment experiment = Experiment::load(config, builtin_catalog(), executor);
  Model model = experiment.make_model();
  Trainer(model, experiment.data.dataset, experiment.data.split, experiment.recipe, executor).fit();
}

// The mean milliseconds to predict one row on one thread, over the first rows of a file.
double one_row_milliseconds(const std::string& model_path, const std::string& input) {
  constexpr Index kRows = 1024;
  constexpr Index kRounds = 4;
  const Model model = Model::load(model_path, builtin_catalog());
  Executor executor(1);
  InputStream stream(model.schema(), {input}, executor, 1);
  std::vector<InputChunk> rows;
  while (std::ssize(rows) < kRows) rows.push_back(stream.next().value());
  Predictor predictor(model, executor);
  predictor.predict(rows.front().dataset);
  const auto start = std::chrono::steady_clock::now();
  for (Index i = 0; i < kRounds * kRows; ++i) predictor.predict(rows[i % kRows].dataset);
  const std::chrono::duration<double, std::milli> elapsed =
      std::chrono::steady_clock::now() - start;
  return elapsed.count() / (kRounds * kRows);
}

}  // namespace
}  // namespace lacuna

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> words(argv + 1, argv + argc);
    if (words.size() == 3 && words[0] == "train") {
      lacuna::train_bare(words[1], words[2]);
    } else if (words.size() == 3 && words[0] == "latency") {
      std::cout << lacuna::one_row_milliseconds(words[1], words[2]) << "\n";
    } else {
      std::cerr << "usage: bench_probe train CONFIG EPOCHS | bench_probe latency MODEL INPUT\n";
      return 2;
    }
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << "\n";
    return 1;
  }
  return 0;
}
