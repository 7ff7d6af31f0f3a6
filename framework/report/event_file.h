#pragma once

#include <lacuna/core/index.h>
#include <lacuna/io/descriptor.h>

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lacuna {

/// The points of one step, encoded as TensorBoard's Summary message. Tags must be UTF-8.
class EventSummary {
 public:
  /// Adds nothing if there is no value.
  void scalar(std::string_view tag, std::optional<double> value);
  /// Adds nothing if there are no values, or one is not finite.
  void histogram(std::string_view tag, std::span<const float> values);

  std::string_view bytes() const { return bytes_; }
  void clear() { bytes_.clear(); }

 private:
  std::string bytes_;
};

/// A new event file in a folder, after those that are there. Each event goes straight to the
/// operating system, so TensorBoard sees it at once, and none is synced.
class EventFile {
 public:
  /// A TensorBoard that is running forgets what earlier files said from `first_step` on.
  EventFile(const std::string& directory, Index first_step);

  void write(Index step, const EventSummary& summary);

 private:
  void write_event(Index step, int field, std::string_view content);

  std::string path_;
  Descriptor file_;
  std::string event_;
  std::string record_;
};

/// The event files that Lacuna wrote in a folder, oldest first.
std::vector<std::string> event_files(const std::string& directory);

/// Cuts a folder's event files off after their first `count` summaries.
void keep_first_summaries(const std::string& directory, Index count);

}  // namespace lacuna
