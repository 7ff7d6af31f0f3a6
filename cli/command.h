#pragma once

#include <lacuna/compute/executor.h>
#include <lacuna/core/value.h>
#include <lacuna/experiment/catalog.h>

#include <CLI/CLI.hpp>

#include <memory>
#include <span>
#include <string>
#include <vector>

namespace lacuna {
class Collective;
}

namespace lacuna::cli {

/// Adds a subcommand whose flags are bound to a new `Arguments`, which `action` then receives.
template <class Arguments>
std::pair<CLI::App*, Arguments*> add_command(CLI::App& app, const std::string& name,
                                             const std::string& summary, const std::string& example,
                                             void (*action)(const Arguments&)) {
  const auto arguments = std::make_shared<Arguments>();
  CLI::App* command = app.add_subcommand(name, summary);
  command->footer("Example:\n  " + example);
  command->callback([arguments, action] { action(*arguments); });
  return {command, arguments.get()};
}

/// `CONFIG [--set key.path=value]...`
struct ConfigArguments {
  std::string path;
  std::vector<std::string> assignments;

  void add_to(CLI::App& command);
  Value load() const;
  /// runs/NAME, after the config file.
  std::string default_folder() const;
};

/// `[--set data.table.KEY=VALUE]...`, for a command that reads a table without a config.
struct ReadingArguments {
  std::vector<std::string> assignments;

  void add_to(CLI::App& command);
  /// As Input::settings takes them.
  Value settings() const;
};

/// `RUN [--with RUN...]`
struct RunArguments {
  std::string first;
  std::vector<std::string> others;

  void add_to(CLI::App& command);
  std::vector<std::string> paths() const;
};

/// Says so if several models were averaged.
void note_ensemble(Index models);

void add_threads_option(CLI::App& command, int& threads);

/// Throws InputError if `--out` names a file that the command reads.
void refuse_to_replace(const std::string& out, const std::string& needed);

/// Results go to standard output. Throws Error if they cannot be written.
void print_result(std::string_view text);
/// Everything else goes to standard error.
void print_note(std::string_view text);
void print_warnings(std::span<const std::string> warnings);

/// The table of each scored part in `metrics`.
std::string format_parts(const Value& metrics);

/// `ranks` is null for a process that runs alone.
void add_train(CLI::App& app, Collective* ranks);
void add_sweep(CLI::App& app);
void add_predict(CLI::App& app);
void add_evaluate(CLI::App& app);
void add_inspect(CLI::App& app);
void add_graph(CLI::App& app);
void add_export(CLI::App& app);
void add_check(CLI::App& app);
void add_init(CLI::App& app);
void add_list(CLI::App& app);

}  // namespace lacuna::cli
