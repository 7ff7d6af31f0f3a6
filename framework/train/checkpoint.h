#pragma once

#include <lacuna/train/trainer.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <string>

namespace lacuna {

class SafetensorsFile;

/// A saved state of training.
class Checkpoint {
 public:
  /// Writes the trainer's state, whole or not at all. `about` is kept beside it, to tell later
  /// whether a run is the same one.
  static void save(const std::string& path, Trainer& trainer, const Value& about = {});

  /// Throws InputError for a file that is damaged, cut off or newer.
  explicit Checkpoint(const std::string& path);

  Value about() const;
  /// Puts a trainer where the saved one stood. Add its observers first.
  void restore(Trainer& trainer) const;

 private:
  std::shared_ptr<const SafetensorsFile> file_;
};

struct CheckpointSettings {
  /// Steps between checkpoints. With 0 they go by the clock: `seconds` apart, or further if
  /// writing them would take more than a fiftieth of the time.
  Index every = 0;
  double seconds = 60;
  bool at_end = true;  ///< Without one at the end, a finished run cannot be made longer.
};

/// Saves checkpoints as training goes, and at its end. Add it after the other observers.
class Checkpointer final : public Observer {
 public:
  /// Once `stop` is true, it saves at the next step and throws Interrupted. With an empty path
  /// it saves nothing, and only stops.
  Checkpointer(std::string path, Value about, CheckpointSettings settings,
               const std::atomic<bool>* stop = nullptr);

  void on_start(Trainer& trainer) override;
  void on_step(Trainer& trainer, const StepReport& report) override;
  void on_end(Trainer& trainer) override;

 private:
  using Time = std::chrono::steady_clock;
  void save(Trainer& trainer);
  void stop_if_asked(Trainer& trainer);

  std::string path_;
  Value about_;
  CheckpointSettings settings_;
  const std::atomic<bool>* stop_;
  Time::time_point last_saved_;
  double seconds_to_save_ = 0;
};

}  // namespace lacuna
