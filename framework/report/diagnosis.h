#pragma once

#include <lacuna/graph/absence.h>
#include <lacuna/model/evaluation.h>

#include <array>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

namespace lacuna {

/// How a model did on one part of a split.
struct ScoredPart {
  std::string name;  ///< "train", "valid" or "test".
  Index rows = 0;
  Evaluation evaluation;
};

/// What training did to some weights. Sizes are root mean squares for one weight, so tensors of
/// any shape compare. Gradients and updates are averaged over present steps, and have no value
/// without one.
struct Activity {
  Index present_steps = 0;
  std::array<Index, kReasonCount> absent_steps{};  ///< By Reason.
  double moved = 0;                                ///< From the start to the weights of now.
  std::optional<double> gradient;                  ///< Before clipping.
  std::optional<double> update;

  Index& absent(Reason reason) { return absent_steps.at(static_cast<std::size_t>(reason)); }
  Index absent(Reason reason) const { return absent_steps.at(static_cast<std::size_t>(reason)); }
};

struct ParameterDiagnosis {
  std::string name;
  Index rows = 0;
  Index cols = 0;
  bool in_trunk = false;
  bool is_held = false;  ///< By an `lr_scale` of 0.
  Activity activity;
  double initial_size = 0;
  std::optional<double> gradient_norm;
  Index units = 0;
  Index units_never_stepped = 0;
  /// On a present step, the share of its units that were present.
  std::optional<double> present_share;
};

/// A task's activity is that of its weights in the head's last layer.
struct TaskDiagnosis {
  std::string name;
  Index head = 0;
  Index labels = 0;             ///< In training.
  bool is_transferred = false;  ///< Whether an earlier model had labels for it.
  bool has_one_value = false;
  Activity activity;
  /// On the first scored part: the error beside a constant prediction's, and the labels that it
  /// rests on, which for a binary task are those of the rarer class.
  std::optional<double> relative_error;
  Index support = 0;
};

struct HeadDiagnosis {
  std::string name;
  bool has_classes = false;
};

/// A ReLU layer, and its units that gave zero for every row of a sample.
struct LayerDiagnosis {
  std::string name;
  Index units = 0;
  Index dead_units = 0;
  Index rows = 0;
};

struct EpochDiagnosis {
  std::optional<double> training_loss;
  std::optional<double> valid_loss;
  std::optional<double> valid_error;
};

/// Something that went wrong, in plain words.
struct Finding {
  std::string kind;  ///< A fixed name for programs, such as "dead_units".
  bool serious = false;
  std::string message;
  std::string remedy;
  std::vector<std::string> subjects;  ///< Every task, parameter or layer that it is about.
};

enum class Ending { finished, interrupted, diverged };

/// What training did, and what is wrong with it.
struct Diagnosis {
  Ending ending = Ending::finished;
  Index steps = 0;
  Index clipped_steps = 0;
  double clip_norm = 0;
  std::optional<double> gradient_norm;  ///< The mean global norm, before clipping.
  std::vector<EpochDiagnosis> epochs;
  Index best_epoch = 0;  ///< 0 without validation.
  Index kept_epoch = 0;
  bool stopped_early = false;
  std::string scored_on;        ///< The name of the first scored part, if there is one.
  std::optional<double> error;  ///< Its Evaluation::error.
  std::vector<ParameterDiagnosis> parameters;
  std::vector<HeadDiagnosis> heads;
  std::vector<TaskDiagnosis> tasks;
  std::vector<LayerDiagnosis> layers;
  std::vector<Finding> findings;  ///< The serious ones first.
};

/// The findings that a diagnosis's measurements give.
std::vector<Finding> find_problems(const Diagnosis& diagnosis);

/// Writes diagnostics.json.
void write_diagnosis(const Diagnosis& diagnosis, std::ostream& out);

/// Reads diagnostics.json. Throws InputError for a file that is damaged or newer.
Value read_diagnosis(const std::string& path);

/// What `read_diagnosis` gave, as text for a terminal. Of more than `most_tasks`, it shows those
/// that were present least often and most often.
std::string format_diagnosis(const Value& diagnosis, Index most_tasks = 30);

}  // namespace lacuna
