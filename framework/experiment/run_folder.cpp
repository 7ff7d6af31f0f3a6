#include <lacuna/core/error.h>
#include <lacuna/experiment/run_folder.h>
#include <lacuna/io/atomic_file.h>
#include <lacuna/report/event_file.h>

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <vector>

namespace lacuna {
namespace {

// The checkpoint comes first, so that a `clear` that is cut short leaves nothing to resume from.
std::vector<std::string> files_of(const RunFolder& folder) {
  std::vector<std::string> paths = event_files(folder.tensorboard());
  paths.insert(paths.begin(),
               {folder.checkpoint(), folder.model(), folder.metrics(), folder.history(),
                folder.diagnostics(), folder.report(), folder.config()});
  return paths;
}

bool is_there(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::exists(path, ignored);
}

}  // namespace

std::string RunFolder::file(const char* name) const {
  return (std::filesystem::path(directory_) / name).string();
}

bool RunFolder::holds_run() const { return std::ranges::any_of(files_of(*this), is_there); }

bool RunFolder::holds_users_config() const {
  return is_there(config()) && !read_file(config()).starts_with(kConfigHeading);
}

void RunFolder::clear() const {
  for (const std::string& path : files_of(*this)) {
    std::error_code error;
    std::filesystem::remove(path, error);
    if (error) throw InputError(fmt::format("{}: cannot remove it: {}", path, error.message()));
  }
  std::error_code ignored;  // the folder stays if it holds anything else
  if (std::filesystem::is_directory(std::filesystem::symlink_status(tensorboard(), ignored))) {
    std::filesystem::remove(tensorboard(), ignored);
  }
}

std::string RunFolder::find_model(const std::string& path) {
  if (!is_there(path)) {
    throw InputError(
        fmt::format("{}: there is no such run; give the folder that train wrote", path));
  }
  if (!std::filesystem::is_directory(path)) return path;
  const RunFolder folder(path);
  if (is_there(folder.model())) return folder.model();
  if (is_there(folder.file("sweep.json")))
    throw InputError(path + ": this is a sweep, and one model is needed; name a run under trials/");
  throw InputError(fmt::format("{}: there is no model.safetensors here; {}", path,
                               folder.holds_run()
                                   ? "the run is unfinished, so train it with --resume"
                                   : "give the folder that train wrote"));
}

std::string RunFolder::find_diagnostics() const {
  if (is_there(diagnostics())) return diagnostics();
  throw InputError(fmt::format("{}: there is no diagnostics.json here; {}", directory_,
                               holds_run() ? "a run writes it as it ends, so train it with --resume"
                                           : "give the folder that train wrote"));
}

}  // namespace lacuna
