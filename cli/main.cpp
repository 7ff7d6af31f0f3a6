#include "command.h"
#include "launch.h"
#include "stop_signal.h"
#include "version.h"

#include <fmt/core.h>

#include <csignal>
#include <new>

namespace {

enum ExitCode {
  success = 0,
  run_failed = 1,
  wrong_input = 2,
  interrupted = lacuna::cli::kInterruptedExit
};

int report(ExitCode code, std::string_view message) {
  lacuna::cli::print_note(
      fmt::format("{}: {}\n", code == interrupted ? "lacuna" : "error", message));
  return code;
}

// CLI11 would only say that a subcommand is required.
void reject_unknown_command(const CLI::App& app, std::string_view word) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) names.push_back(command->get_name());
  if (word.starts_with('-') || std::ranges::find(names, word) != names.end()) return;
  throw lacuna::InputError(
      fmt::format("unknown command {}; {}", lacuna::quote(word), lacuna::suggest(word, names)));
}

int dispatch(int argc, char** argv, lacuna::Collective* ranks) {
  CLI::App app("Trains multi-task networks on data in which most labels are missing.", "lacuna");
  app.set_version_flag("--version", lacuna::cli::version_text);
  app.require_subcommand(1);
  app.footer("Run 'lacuna COMMAND --help' for its options and an example.");
  lacuna::cli::add_init(app);
  lacuna::cli::add_check(app);
  lacuna::cli::add_train(app, ranks);
  lacuna::cli::add_sweep(app);
  lacuna::cli::add_inspect(app);
  lacuna::cli::add_graph(app);
  lacuna::cli::add_evaluate(app);
  lacuna::cli::add_predict(app);
  lacuna::cli::add_export(app);
  lacuna::cli::add_list(app);
  if (argc == 1) {
    lacuna::cli::print_note(app.help());
    return wrong_input;
  }
  reject_unknown_command(app, argv[1]);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    const std::string command =
        app.get_subcommands().empty() ? "" : app.get_subcommands().front()->get_name() + " ";
    return report(wrong_input, fmt::format("{}; see 'lacuna {}--help'", error.what(), command));
  }
  return success;
}

}  // namespace

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // a limit on file size is then an error like a full disk
  lacuna::cli::exit_on_signals();
  lacuna::cli::Launch launch;
  try {
    return launch.run(argc > 1 ? argv[1] : "",
                      [&](lacuna::Collective* ranks) { return dispatch(argc, argv, ranks); });
  } catch (const lacuna::Interrupted& stop) {
    return report(interrupted, stop.what());
  } catch (const lacuna::InputError& error) {
    return report(wrong_input, error.what());
  } catch (const std::bad_alloc&) {
    return report(run_failed, "out of memory; 'lacuna check CONFIG' shows what a run needs");
  } catch (const std::exception& error) {
    return report(run_failed, error.what());
  }
}
