// Trains the config that it is given, and fails unless the model has learned.
#include <lacuna/lacuna.h>

#include <iostream>

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  lacuna::Executor executor(1);
  auto experiment =
      lacuna::Experiment::load(lacuna::load_yaml(argv[1]), lacuna::builtin_catalog(), executor);
  const lacuna::RunResult result = lacuna::run(experiment, {}, executor);
  const double r2 = result.metrics.at("test").at("heads").at("y").at("r2").number();
  std::cout << "r2 " << r2 << '\n';
  return r2 > 0.9 ? 0 : 1;
}
