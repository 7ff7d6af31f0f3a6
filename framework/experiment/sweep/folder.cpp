#include <lacuna/core/error.h>
#include <lacuna/core/json.h>
#include <lacuna/core/text.h>
#include <lacuna/core/yaml.h>
#include <lacuna/experiment/sweep/folder.h>
#include <lacuna/experiment/sweep/results.h>
#include <lacuna/io/atomic_file.h>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

namespace lacuna {
namespace {

// The index comes last, so that a `clear` that is cut short leaves a folder known as a sweep's.
constexpr const char* kSweepIndex = "sweep.json";
constexpr std::array kSweepFiles{"best.yaml", "results.txt", "results.csv", "results.html",
                                 kSweepIndex};

std::vector<std::filesystem::path> folders_in(const std::filesystem::path& parent) {
  std::vector<std::filesystem::path> folders;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(parent, ignored)) {
    if (entry.is_directory() && !entry.is_symlink()) folders.push_back(entry.path());
  }
  return folders;
}

}  // namespace

std::string SweepFolder::file(const std::string& name) const {
  return (std::filesystem::path(directory_) / name).string();
}

bool SweepFolder::holds_sweep() const {
  std::error_code ignored;
  return std::filesystem::is_regular_file(file(kSweepIndex), ignored) &&
         read_file(file(kSweepIndex)).find("\"sweep_version\"") != std::string::npos;
}

bool SweepFolder::owns(const std::string& path) const {
  std::error_code ignored;
  const std::filesystem::path run = std::filesystem::canonical(path, ignored).parent_path();
  return std::filesystem::equivalent(run.parent_path().parent_path(), file("trials"), ignored);
}

void SweepFolder::require_nothing_foreign() const {
  if (holds_sweep()) return;
  std::vector<std::string> names(kSweepFiles.begin(), kSweepFiles.end());
  names.insert(names.end(), {"trials", "model.safetensors"});
  for (const std::string& name : names) {
    std::error_code ignored;
    if (!std::filesystem::exists(file(name), ignored)) continue;
    throw InputError(fmt::format("{}: no sweep wrote this; choose another --out", file(name)));
  }
}

void SweepFolder::clear() const {
  std::error_code not_empty;
  for (const auto& trial : folders_in(file("trials"))) {
    for (const auto& run : folders_in(trial)) {
      RunFolder(run.string()).clear();
      remove_unfinished_files(run.string());
      std::filesystem::remove(run, not_empty);
    }
    std::filesystem::remove(trial, not_empty);
  }
  std::filesystem::remove(file("trials"), not_empty);
  for (const char* name : kSweepFiles) std::filesystem::remove(file(name));
}

void SweepFolder::write(const SweepResults& results) const {
  write_file_atomically(file(kSweepIndex), to_json(results.to_value(), 2) + "\n");
  write_file_atomically(file("results.txt"), results.to_text());
  write_file_atomically(file("results.csv"), results.to_csv());
  write_file_atomically(file("results.html"), results.to_html());
  const std::vector<const Trial*> ranked = results.ranked();
  if (ranked.empty()) {
    std::filesystem::remove(best_config());
    return;
  }
  const Value config = load_yaml(run(ranked.front()->runs.front().folder).config());
  write_file_atomically(best_config(),
                        fmt::format("# The first run of {}, the best trial of a sweep.\n{}",
                                    ranked.front()->name, to_yaml(config)));
}

std::vector<std::string> SweepFolder::runs_at(const std::string& path) {
  if (const SweepFolder sweep(path); sweep.holds_sweep()) return sweep.runs_of("");
  std::error_code ignored;
  const std::filesystem::path trial = std::filesystem::canonical(path, ignored);
  const SweepFolder owner(trial.parent_path().parent_path().string());
  if (trial.parent_path().filename() != "trials" || !owner.holds_sweep()) return {path};
  return owner.runs_of(trial.filename().string());
}

std::vector<std::string> SweepFolder::runs_of(const std::string& trial_name) const {
  const Value index = parse_json(read_file(file(kSweepIndex)), file(kSweepIndex));
  if (index.at("sweep_version").integer() > kVersion)
    throw InputError(file(kSweepIndex) + ": a newer Lacuna wrote this sweep; upgrade");
  if (!index.at("finished").boolean())
    throw InputError(directory_ + ": the sweep is unfinished, so run it with --resume");
  const std::vector<std::string> ranked = index.at("ranked").texts();
  if (ranked.empty()) throw InputError(directory_ + ": every trial of the sweep failed");
  const std::string& name = trial_name.empty() ? ranked.front() : trial_name;
  if (std::ranges::count(ranked, name) == 0)
    throw InputError(fmt::format("{}: {} is not among the ranked trials", directory_, quote(name)));
  std::vector<std::string> runs;
  for (const Value& trial : index.at("trials").items()) {
    if (trial.at("name").text() != name) continue;
    for (const std::string& folder : trial.at("runs").texts()) {
      runs.push_back(file(folder));
      if (std::filesystem::exists(run(folder).model())) continue;
      throw InputError(
          fmt::format("{}: the models of {} were not kept; to train them again, run the sweep with "
                      "--resume --set sweep.keep={}",
                      directory_, quote(name), name == ranked.front() ? "best" : "all"));
    }
  }
  return runs;
}

}  // namespace lacuna
