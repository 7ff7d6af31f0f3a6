#include "command.h"

#include <lacuna/core/yaml.h>
#include <lacuna/metrics/scores.h>

#include <fmt/core.h>

#include <filesystem>
#include <iostream>

namespace lacuna::cli {

void ConfigArguments::add_to(CLI::App& command) {
  command.add_option("CONFIG", path, "The experiment, in YAML")->required();
  command.add_option("--set", assignments, "Change one key; may be repeated")
      ->type_name("KEY.PATH=VALUE")
      ->allow_extra_args(false);
}

Value ConfigArguments::load() const {
  Value config = load_yaml(path);
  for (const std::string& assignment : assignments) apply_assignment(config, assignment);
  return config;
}

std::string ConfigArguments::default_folder() const {
  return ("runs" / std::filesystem::path(path).stem()).string();
}

void ReadingArguments::add_to(CLI::App& command) {
  command
      .add_option("--set", assignments,
                  "A format key of data.table, or data.missing; may be repeated")
      ->type_name("KEY.PATH=VALUE")
      ->allow_extra_args(false);
}

Value ReadingArguments::settings() const {
  Value config = assignments.empty() ? Value() : Value::map();
  for (const std::string& assignment : assignments) apply_assignment(config, assignment);
  return config;
}

void RunArguments::add_to(CLI::App& command) {
  command
      .add_option("RUN", first, "A run folder, a model file, or a sweep for its best trial's runs")
      ->required();
  command.add_option("--with", others, "Further runs, to average with the first")->type_name("RUN");
}

std::vector<std::string> RunArguments::paths() const {
  std::vector<std::string> all{first};
  all.insert(all.end(), others.begin(), others.end());
  return all;
}

void note_ensemble(Index models) {
  if (models > 1) print_note(fmt::format("Averaged {} models\n", models));
}

void add_threads_option(CLI::App& command, int& threads) {
  command.add_option("--threads", threads, "Threads to use; by default, all cores")
      ->check(CLI::Range(1, 1024).description(""));
}

void refuse_to_replace(const std::string& out, const std::string& needed) {
  std::error_code ignored;
  if (std::filesystem::equivalent(out, needed, ignored)) {
    throw InputError(fmt::format(
        "--out {}: the result would replace a file that it is made from; choose another name",
        out));
  }
}

void print_result(std::string_view text) {
  if (!(std::cout << text << std::flush)) throw Error("cannot write to standard output");
}

void print_note(std::string_view text) { std::cerr << text << std::flush; }

void print_warnings(std::span<const std::string> warnings) {
  for (const std::string& warning : warnings) print_note("warning: " + warning + "\n");
}

std::string format_parts(const Value& metrics) {
  std::string text;
  for (const auto& [key, title] :
       {std::pair{"train", "Training"}, {"valid", "Validation"}, {"test", "Test"}}) {
    if (const Value* part = metrics.find(key)) {
      text += fmt::format("{}{}, {}\n{}", text.empty() ? "" : "\n", title,
                          count_of(part->at("rows").integer(), "row"), format_scores(*part));
    }
  }
  return text;
}

}  // namespace lacuna::cli
