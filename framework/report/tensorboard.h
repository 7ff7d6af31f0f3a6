#pragma once

#include <lacuna/report/event_file.h>
#include <lacuna/train/observer.h>

#include <optional>
#include <string>
#include <vector>

namespace lacuna {

/// Writes TensorBoard event files as training goes. An absent gradient writes no point.
///
/// Steps are logged ever more sparsely, a fixed number each time the run doubles in length, so the
/// share of the time that it takes falls towards nothing. A resumed run first removes what was
/// logged after its checkpoint, and so has the same points as an unbroken one.
class TensorBoard final : public Observer {
 public:
  /// It replaces the event files of an earlier run in that folder.
  explicit TensorBoard(std::string directory) : directory_(std::move(directory)) {}

  void on_start(Trainer& trainer) override;
  void on_step(Trainer& trainer, const StepReport& report) override;
  void on_epoch(Trainer& trainer, const EpochReport& report) override;
  void archive(Archive& archive) override;

 private:
  struct ParameterTags {
    std::string weights;
    std::string gradients;
    std::string norm;
  };

  void add_step_scalars(const Trainer& trainer, const StepReport& report);
  void add_weights(const Trainer& trainer);
  void add_gradients(const Trainer& trainer, std::span<const Gradient> gradients, Index step);
  void add_validation(const Evaluation& valid);
  void write(Index step);

  std::string directory_;
  std::optional<EventFile> file_;  // opened for the first summary
  Index first_step_ = 0;
  Index summaries_ = 0;
  EventSummary summary_;
  std::vector<ParameterTags> parameter_tags_;
  std::vector<std::string> head_names_;
  std::vector<std::string> presence_tags_;
  std::vector<float> sample_;
  Matrix scratch_;
};

}  // namespace lacuna
