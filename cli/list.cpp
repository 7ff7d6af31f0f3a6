#include <lacuna/builtin/catalog.h>
#include <lacuna/core/json.h>
#include <lacuna/experiment/catalog_listing.h>

#include "command.h"

namespace lacuna::cli {
namespace {

struct ListArguments {
  std::string only;
  bool json = false;
};

void list(const ListArguments& arguments) {
  const Value listing = list_catalog(builtin_catalog());
  print_result(arguments.json ? to_json(listing, 2) + "\n"
                              : format_catalog(listing, arguments.only));
}

}  // namespace

void add_list(CLI::App& app) {
  const auto [command, arguments] =
      add_command(app, "list", "Print the catalogue of plug-ins, with their options and defaults",
                  "lacuna list optimizers", list);
  CLI::Option* only = command->add_option("WHAT", arguments->only,
                                          "A kind, such as losses, or a name, such as adam");
  command->add_flag("--json", arguments->json, "Print all of it as JSON")->excludes(only);
}

}  // namespace lacuna::cli
