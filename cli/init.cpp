#include <lacuna/data/suggest_config.h>

#include "command.h"

namespace lacuna::cli {
namespace {

struct InitArguments {
  std::string table;
  std::vector<std::string> targets;
  ReadingArguments reading;
};

void init(const InitArguments& arguments) {
  Executor executor;
  print_result(
      suggest_config(arguments.table, arguments.targets, executor, arguments.reading.settings()));
}

}  // namespace

void add_init(CLI::App& app) {
  const auto [command, arguments] =
      add_command(app, "init", "Print a commented config for a table",
                  "lacuna init assays.csv --targets 'NR-*' 'SR-*' > assays.yaml", init);
  command->add_option("TABLE", arguments->table, "A CSV file")->required();
  command->add_option("--targets", arguments->targets, "The columns to predict: names or globs")
      ->type_name("GLOB")
      ->required();
  arguments->reading.add_to(*command);
}

}  // namespace lacuna::cli
