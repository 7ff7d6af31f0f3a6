#pragma once

#include <string>

namespace lacuna {

/// The files that one run leaves behind.
class RunFolder {
 public:
  explicit RunFolder(std::string directory) : directory_(std::move(directory)) {}

  const std::string& directory() const { return directory_; }
  std::string config() const { return file("config.yaml"); }
  std::string model() const { return file("model.safetensors"); }
  std::string checkpoint() const { return file("checkpoint.safetensors"); }
  std::string metrics() const { return file("metrics.json"); }
  std::string history() const { return file("history.jsonl"); }
  std::string diagnostics() const { return file("diagnostics.json"); }
  std::string report() const { return file("report.html"); }
  std::string tensorboard() const { return file("tensorboard"); }

  /// The first line of a run's config.yaml, by which it is told from one that a user wrote.
  static constexpr std::string_view kConfigHeading =
      "# Written by lacuna train, with every default filled in.\n";

  /// Whether it holds any of a run's files.
  bool holds_run() const;
  /// Whether it holds a config.yaml that no run wrote, and none may replace.
  bool holds_users_config() const;
  /// Removes a run's files, and nothing else.
  void clear() const;

  /// The model file of a run folder, or `path` if it is such a file itself. Throws InputError if
  /// there is none.
  static std::string find_model(const std::string& path);
  /// `diagnostics()`, or InputError if there is no such file.
  std::string find_diagnostics() const;

 private:
  std::string file(const char* name) const;

  std::string directory_;
};

}  // namespace lacuna
