#pragma once

#include <lacuna/report/diagnosis.h>
#include <lacuna/report/sampling.h>
#include <lacuna/report/timeline.h>

#include <span>
#include <vector>

namespace lacuna {

/// The weights of a head's last layer, which have a row for each output.
inline const Parameter& output_weights(const ModelHead& head) {
  return *head.parameters[head.parameters.size() - 2];  // the bias follows them
}

/// What training has done to one head's tasks so far. A step costs it a few additions for each
/// task that is present, and nothing for the others.
class TaskLog {
 public:
  /// Tasks that share a row of the presence map: one task, or in a large head several with similar
  /// numbers of labels.
  struct Band {
    Index first_task = 0;
    Index tasks = 0;
    Index most_labels = 0;
    Index fewest_labels = 0;
  };

  /// The head must outlive it.
  TaskLog(const ModelHead& head, const Labels& labels, std::span<const Index> training_rows);

  /// `gradient` is that of the head's `output_weights`.
  void before_update(std::span<const Id> present, const Gradient& gradient, const Kernels& kernels);
  void after_update(std::span<const Id> present);
  void archive(Archive& archive);

  const ModelHead& head() const { return *head_; }
  std::span<const Band> bands() const { return bands_; }
  /// A series for each band: how many of its tasks were present.
  const Timeline& presence() const { return presence_; }
  /// `start` must cover every row of the head's `output_weights`.
  TaskDiagnosis diagnose(Index task, Index steps, const StartingWeights& start) const;

 private:
  void count_labels(const Labels& labels, std::span<const Index> rows);
  void assign_bands();
  void measure(Id task, const Gradient& gradient, const Kernels& kernels);

  const ModelHead* head_;
  std::vector<Index> labels_;
  std::vector<bool> varies_;
  std::vector<Band> bands_;
  std::vector<Id> band_of_;
  Timeline presence_;
  // By task. The sums are over the steps on which it was measured.
  std::vector<Index> labelled_steps_;
  std::vector<Index> measurements_;
  std::vector<double> gradient_sums_;
  std::vector<double> update_sums_;
  // The tasks being measured in this step, each with its stretch of the probe.
  struct Measurement {
    Id task;
    double gradient;
    Index first_cell;
    Index cells;
  };
  std::vector<Measurement> pending_;
  UpdateProbe probe_;
  Matrix scratch_;
};

}  // namespace lacuna
