#include <lacuna/experiment/run_folder.h>
#include <lacuna/io/atomic_file.h>
#include <lacuna/report/diagnosis.h>

#include "command.h"

namespace lacuna::cli {
namespace {

struct InspectArguments {
  std::string run;
  bool json = false;
};

void inspect(const InspectArguments& arguments) {
  const std::string path = RunFolder(arguments.run).find_diagnostics();
  const std::string text = format_diagnosis(read_diagnosis(path));  // which checks the file too
  print_result(arguments.json ? read_file(path) : text);
}

}  // namespace

void add_inspect(CLI::App& app) {
  const auto [command, arguments] =
      add_command(app, "inspect", "Show what training did to each parameter and task, and why",
                  "lacuna inspect runs/first", inspect);
  command->add_option("RUN", arguments->run, "A run folder")->required();
  command->add_flag("--json", arguments->json, "Print every task and finding as JSON");
}

}  // namespace lacuna::cli
