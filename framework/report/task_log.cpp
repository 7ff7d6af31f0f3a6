#include <lacuna/report/task_log.h>

#include <algorithm>
#include <numeric>

namespace lacuna {
namespace {

constexpr Index kMostBands = 40;
// A task is measured on its first present step, and then on one in this many.
constexpr Index kStepsBetweenMeasurements = 64;
// Beyond this many in one step, a task waits for its next.
constexpr Index kMostMeasurements = 256;
constexpr Index kWeightsOfMeasurement = 16;

}  // namespace

TaskLog::TaskLog(const ModelHead& head, const Labels& labels, std::span<const Index> training_rows)
    : head_(&head),
      labels_(head.tasks.size()),
      varies_(head.tasks.size()),
      bands_(std::min(std::ssize(head.tasks), kMostBands)),
      band_of_(head.tasks.size()),
      presence_(std::ssize(bands_)),
      labelled_steps_(head.tasks.size()),
      measurements_(head.tasks.size()),
      gradient_sums_(head.tasks.size()),
      update_sums_(head.tasks.size()),
      probe_(std::min(std::ssize(head.tasks), kMostMeasurements) * kWeightsOfMeasurement),
      scratch_(1, output_weights(head).values().cols) {
  pending_.reserve(std::min(std::ssize(head.tasks), kMostMeasurements));
  count_labels(labels, training_rows);
  assign_bands();
}

void TaskLog::count_labels(const Labels& labels, std::span<const Index> rows) {
  std::vector<float> firsts(labels_.size());
  const SparseMatrix& cells = labels.cells;
  for (const Index row : rows) {
    for (Index entry = cells.starts[row]; entry < cells.starts[row + 1]; ++entry) {
      if (labels.weight(entry) == 0) continue;
      const Id task = cells.columns[entry];
      if (labels_[task]++ == 0) firsts[task] = cells.values[entry];
      if (cells.values[entry] != firsts[task]) varies_[task] = true;
    }
  }
}

void TaskLog::assign_bands() {
  std::vector<Id> order(labels_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](Id task) { return labels_[task]; });
  for (Index rank = 0; rank < std::ssize(order); ++rank) {
    const Id task = order[rank];
    band_of_[task] = static_cast<Id>(rank * std::ssize(bands_) / std::ssize(order));
    Band& band = bands_[band_of_[task]];
    if (band.tasks == 0) band = {.first_task = task, .most_labels = labels_[task]};
    band.fewest_labels = labels_[task];
    ++band.tasks;
  }
}

void TaskLog::before_update(std::span<const Id> present, const Gradient& gradient,
                            const Kernels& kernels) {
  pending_.clear();
  probe_.clear();
  if (gradient.is_absent()) return;
  for (const Id task : present) {
    if (labelled_steps_[task] < measurements_[task] * kStepsBetweenMeasurements) continue;
    measure(task, gradient, kernels);
    if (std::ssize(pending_) == kMostMeasurements) return;
  }
}

void TaskLog::measure(Id task, const Gradient& gradient, const Kernels& kernels) {
  const Task& outputs = head_->tasks[task];
  const ConstMatrixView weights =
      output_weights(*head_).values().row_range(outputs.first_output, outputs.outputs);
  double squares = 0;
  if (gradient.is_dense()) {
    const float* first = gradient.dense_values().row(outputs.first_output);
    squares = std::inner_product(first, first + weights.size(), first, 0.0);
  } else {
    const GradientRows& rows = gradient.row_values();
    const std::span<const Id> units = rows.units();
    const Index end = outputs.first_output + outputs.outputs;
    for (Index k = std::ranges::lower_bound(units, outputs.first_output) - units.begin();
         k < std::ssize(units) && units[k] < end; ++k) {
      squares += rows.squared_norm(k, weights.cols, scratch_.data(), kernels);
    }
  }
  const Index first_cell = probe_.size();
  for_sample(weights.size(), kWeightsOfMeasurement, Random(labelled_steps_[task]),
             [&](Index i) { probe_.watch(weights.data[i]); });
  const double size = std::sqrt(squares / static_cast<double>(weights.size()));
  pending_.push_back(
      {task, size * std::abs(gradient.scale()), first_cell, probe_.size() - first_cell});
}

void TaskLog::after_update(std::span<const Id> present) {
  const std::span<double> bin = presence_.next_step();
  for (const Id task : present) {
    ++labelled_steps_[task];
    ++bin[band_of_[task]];
  }
  for (const Measurement& measurement : pending_) {
    ++measurements_[measurement.task];
    gradient_sums_[measurement.task] += measurement.gradient;
    update_sums_[measurement.task] += probe_.change(measurement.first_cell, measurement.cells);
  }
}

void TaskLog::archive(Archive& archive) {
  const std::string prefix = "diagnostics/heads/" + head_->spec.name;
  presence_.archive(archive, prefix + "/presence");
  archive.array(prefix + "/labelled", labelled_steps_);
  archive.array(prefix + "/measurements", measurements_);
  archive.array(prefix + "/gradients", gradient_sums_);
  archive.array(prefix + "/updates", update_sums_);
}

TaskDiagnosis TaskLog::diagnose(Index task, Index steps, const StartingWeights& start) const {
  const Task& outputs = head_->tasks[task];
  TaskDiagnosis result{.name = outputs.name,
                       .labels = labels_[task],
                       .has_one_value = labels_[task] > 0 && !varies_[task]};
  Activity& activity = result.activity;
  const bool frozen = output_weights(*head_).frozen;
  (frozen ? activity.absent(Reason::frozen) : activity.present_steps) = labelled_steps_[task];
  activity.absent(Reason::no_label) = steps - labelled_steps_[task];
  activity.moved = start.moved(outputs.first_output, outputs.outputs);
  const auto count = static_cast<double>(measurements_[task]);
  activity.gradient = RunningMean{gradient_sums_[task], count}.mean();
  activity.update = RunningMean{update_sums_[task], count}.mean();
  return result;
}

}  // namespace lacuna
