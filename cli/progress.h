#pragma once

#include <lacuna/train/trainer.h>

#include <chrono>

namespace lacuna::cli {

/// Shows training on standard error: a line for each epoch and, on a terminal, a bar between them.
class ProgressDisplay final : public Observer {
 public:
  ProgressDisplay();
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay() override { erase_bar(); }

  void on_start(Trainer& trainer) override;
  void on_step(Trainer& trainer, const StepReport& report) override;
  void on_epoch(Trainer& trainer, const EpochReport& report) override;
  void on_end(Trainer& trainer) override;

 private:
  using Time = std::chrono::steady_clock;
  void erase_bar();

  bool is_terminal_;
  bool shows_bar_ = false;
  Time::time_point epoch_start_;
  Time::time_point last_drawn_;
  Index epoch_rows_ = 0;
};

}  // namespace lacuna::cli
