#include <lacuna/compute/kernels.h>
#include <lacuna/report/json_writer.h>
#include <lacuna/report/sampling.h>
#include <lacuna/report/tensorboard.h>
#include <lacuna/train/trainer.h>

#include <algorithm>
#include <bit>

namespace lacuna {
namespace {

constexpr Index kHistogramValues = 2048;
constexpr Index kMostTasksWithCurves = 32;

// True of `points` evenly spaced steps between each power of two and the next.
bool is_logged(Index step, Index points, Index least_gap) {
  const auto power = static_cast<Index>(std::bit_floor(static_cast<std::size_t>(step)));
  return step == 1 || step % std::max(least_gap, power / points) == 0;
}

// Unlike the optimizer's count, this advances even if every parameter is frozen.
Index batches_done(const Trainer& trainer) {
  return trainer.progress().epoch * trainer.steps_per_epoch() + trainer.progress().batch;
}

}  // namespace

void TensorBoard::on_start(Trainer& trainer) {
  for (const Parameter* parameter : trainer.optimizer().parameters()) {
    const std::string name = as_utf8(parameter->name());
    parameter_tags_.push_back({"weights/" + name, "gradients/" + name, "gradient_norm/" + name});
  }
  for (const ModelHead& head : trainer.model().heads()) {
    head_names_.push_back(as_utf8(head.spec.name));
    presence_tags_.push_back("presence/" + head_names_.back());
  }
  sample_.reserve(kHistogramValues);
  keep_first_summaries(directory_, summaries_);
  first_step_ = batches_done(trainer) + (summaries_ > 0 ? 1 : 0);
  if (summaries_ > 0) return;
  add_weights(trainer);
  write(batches_done(trainer));
}

void TensorBoard::on_step(Trainer& trainer, const StepReport& report) {
  const Index step = batches_done(trainer);
  if (is_logged(step, 128, 1)) add_step_scalars(trainer, report);
  if (is_logged(step, 4, 16)) {
    add_weights(trainer);
    add_gradients(trainer, report.gradients, step);
  }
  write(step);
}

void TensorBoard::add_step_scalars(const Trainer& trainer, const StepReport& report) {
  summary_.scalar("step/objective", report.objective);
  summary_.scalar("step/learning_rate", report.lr);
  summary_.scalar("step/global_norm", report.result.norm);
  for (std::size_t h = 0; h < presence_tags_.size(); ++h) {
    summary_.scalar(presence_tags_[h],
                    static_cast<double>(trainer.tallies()[h].present().size()) /
                        static_cast<double>(trainer.model().heads()[h].tasks.size()));
  }
  for (std::size_t i = 0; i < parameter_tags_.size(); ++i) {
    if (report.gradients[i].is_absent()) continue;
    summary_.scalar(parameter_tags_[i].norm, trainer.optimizer().gradient_norms()[i]);
  }
}

void TensorBoard::add_weights(const Trainer& trainer) {
  for (std::size_t i = 0; i < parameter_tags_.size(); ++i) {
    const ConstMatrixView weights = trainer.optimizer().parameters()[i]->values();
    sample_.clear();
    for_sample(weights.size(), kHistogramValues, Random(),
               [&](Index cell) { sample_.push_back(weights.data[cell]); });
    summary_.histogram(parameter_tags_[i].weights, sample_);
  }
}

void TensorBoard::add_gradients(const Trainer& trainer, std::span<const Gradient> gradients,
                                Index step) {
  for (std::size_t i = 0; i < parameter_tags_.size(); ++i) {
    sample_.clear();
    sample_gradient(gradients[i], kHistogramValues, Random(step),
                    kernels_for(trainer.executor().isa()), scratch_, sample_);
    summary_.histogram(parameter_tags_[i].gradients, sample_);
  }
}

void TensorBoard::on_epoch(Trainer& trainer, const EpochReport& report) {
  summary_.scalar("train/objective", report.objective);
  for (std::size_t h = 0; h < head_names_.size(); ++h) {
    summary_.scalar("train/" + head_names_[h] + "/loss", trainer.tallies()[h].loss());
  }
  if (report.valid) add_validation(*report.valid);
  write(batches_done(trainer));
}

void TensorBoard::add_validation(const Evaluation& valid) {
  summary_.scalar("valid/loss", valid.loss);
  summary_.scalar("valid/error", valid.error);
  for (std::size_t h = 0; h < head_names_.size(); ++h) {
    const HeadScores& head = valid.scores.heads[h];
    const std::string prefix = "valid/" + head_names_[h] + "/";
    RunningMean loss;
    for (const float value : valid.outcomes[h].losses) loss.add(value);
    summary_.scalar(prefix + "loss", loss.mean());
    for (const std::string& metric : head.metric_names()) {
      summary_.scalar(prefix + metric, head.mean(metric, valid.scores.min_labels).value);
    }
    if (std::ssize(head.tasks) > kMostTasksWithCurves) continue;
    for (const TaskScores& task : head.tasks) {
      if (task.metrics.empty()) continue;
      const auto& [name, metric] = task.metrics.front();
      summary_.scalar("valid_tasks/" + as_utf8(task.task) + "/" + name, metric.value);
    }
  }
}

void TensorBoard::write(Index step) {
  if (summary_.bytes().empty()) return;
  if (!file_) file_.emplace(directory_, first_step_);
  file_->write(step, summary_);
  summary_.clear();
  ++summaries_;
}

void TensorBoard::archive(Archive& archive) {
  Value count = summaries_;
  if (archive.has_value("tensorboard/summaries")) archive.value("tensorboard/summaries", count);
  summaries_ = count.integer();
}

}  // namespace lacuna
