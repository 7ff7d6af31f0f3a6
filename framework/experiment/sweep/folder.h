#pragma once

#include <lacuna/experiment/run_folder.h>

#include <string>
#include <vector>

namespace lacuna {

struct SweepResults;

/// The files that a sweep leaves behind: its tables, best.yaml, and a run folder for each run.
class SweepFolder {
 public:
  static constexpr int kVersion = 1;

  explicit SweepFolder(std::string directory) : directory_(std::move(directory)) {}

  const std::string& directory() const { return directory_; }
  /// The run at a `TrialRun::folder`.
  RunFolder run(const std::string& folder) const { return RunFolder(file(folder)); }
  std::string best_config() const { return file("best.yaml"); }

  bool holds_sweep() const;
  /// Whether a file is in one of its run folders.
  bool owns(const std::string& path) const;
  /// Throws InputError if a sweep would replace a file that no sweep wrote.
  void require_nothing_foreign() const;
  /// Removes a sweep's files, and nothing else.
  void clear() const;
  void write(const SweepResults& results) const;

  /// The runs that a path stands for: those of a sweep's best trial, those in a trial's folder, or
  /// else itself. Throws InputError if the sweep is unfinished, or did not keep their models.
  static std::vector<std::string> runs_at(const std::string& path);

 private:
  /// Those of the best trial, if the name is empty.
  std::vector<std::string> runs_of(const std::string& trial_name) const;
  std::string file(const std::string& name) const;

  std::string directory_;
};

}  // namespace lacuna
