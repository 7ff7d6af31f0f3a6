#include <lacuna/compute/kernels.h>
#include <lacuna/core/text.h>
#include <lacuna/report/dead_units.h>
#include <lacuna/report/diagnostics.h>
#include <lacuna/report/image_inputs.h>

#include <algorithm>

namespace lacuna {
namespace {

std::optional<double> number_if_any(const Value& value) {
  return value.is_null() ? std::nullopt : std::optional(value.number());
}

}  // namespace

Diagnostics::Diagnostics(const Trainer& trainer) : trainer_(&trainer) {
  const Model& model = trainer.model();
  const std::span<Parameter* const> parameters = trainer.optimizer().parameters();
  const auto place_of = [&](const Parameter* parameter) {
    return std::ranges::find(parameters, parameter) - parameters.begin();
  };
  std::vector<StartingWeights::Coverage> coverage(parameters.size());
  for (const ImageWeights& image : find_image_weights(model)) {
    StartingWeights::Coverage& axes = coverage[place_of(image.parameter)];
    (image.along_rows ? axes.every_row : axes.every_column) = true;
  }
  for (std::size_t h = 0; h < model.heads().size(); ++h) {
    heads_.emplace_back(model.heads()[h], trainer.dataset().labels[h], trainer.split().train);
    output_weights_.push_back(place_of(&output_weights(model.heads()[h])));
    coverage[output_weights_.back()].every_row = true;
  }
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    parameters_.emplace_back(*parameters[i], coverage[i]);
  }
}

void Diagnostics::on_start(Trainer&) {
  if (steps_ > 0) return;
  for (ParameterLog& log : parameters_) log.remember_start();
}

void Diagnostics::on_gradients(Trainer& trainer, std::span<const Gradient> gradients) {
  for (std::size_t i = 0; i < parameters_.size(); ++i) parameters_[i].before_update(gradients[i]);
  for (std::size_t h = 0; h < heads_.size(); ++h) {
    heads_[h].before_update(trainer.tallies()[h].present(), gradients[output_weights_[h]],
                            kernels_for(trainer.executor().isa()));
  }
}

void Diagnostics::on_step(Trainer& trainer, const StepReport& report) {
  const std::span<const double> norms = trainer.optimizer().gradient_norms();
  for (std::size_t i = 0; i < parameters_.size(); ++i) {
    parameters_[i].after_update(report.gradients[i], norms[i]);
  }
  for (std::size_t h = 0; h < heads_.size(); ++h) {
    heads_[h].after_update(trainer.tallies()[h].present());
  }
  ++steps_;
  if (report.result.clipped) ++clipped_steps_;
  const std::span<double> bin = curves_.next_step();
  bin[objective] += report.objective;
  if (const std::optional<double>& norm = report.result.norm) {
    bin[gradient_norm] += *norm;
    norm_.add(*norm);
  }
}

void Diagnostics::on_epoch(Trainer&, const EpochReport& report) {
  const std::optional<Evaluation>& valid = report.valid;
  epochs_.push_back(Value::list(
      {report.objective, valid ? valid->loss : std::nullopt, valid ? valid->error : std::nullopt}));
}

void Diagnostics::archive(Archive& archive) {
  if (!archive.has_value("diagnostics/epochs")) return;  // it then covers the steps from here on
  archive.value("diagnostics/epochs", epochs_);
  archive.number("diagnostics/steps", steps_);
  archive.number("diagnostics/clipped_steps", clipped_steps_);
  norm_.archive(archive, "diagnostics/norm");
  curves_.archive(archive, "diagnostics/curves");
  for (ParameterLog& log : parameters_) log.archive(archive);
  for (TaskLog& log : heads_) log.archive(archive);
}

const ParameterLog& Diagnostics::log_of(const Parameter& parameter) const {
  for (const ParameterLog& log : parameters_) {
    if (&log.parameter() == &parameter) return log;
  }
  throw InputError(quote(parameter.name()) + " is not one of this trainer's parameters");
}

void Diagnostics::diagnose_tasks(const ScoredPart* part, Diagnosis& diagnosis) const {
  for (Index h = 0; h < std::ssize(heads_); ++h) {
    const ModelHead& head = heads_[h].head();
    const LabelKind kind = head.spec.head->label_kind();
    diagnosis.heads.push_back(
        {head.spec.name, kind != LabelKind::real && kind != LabelKind::count});
    for (Index t = 0; t < std::ssize(head.tasks); ++t) {
      TaskDiagnosis& task = diagnosis.tasks.emplace_back(
          heads_[h].diagnose(t, steps_, parameters_[output_weights_[h]].start()));
      task.head = h;
      task.is_transferred = head.tasks[t].training_labels > task.labels;
      if (part == nullptr) continue;
      const TaskScores& scores = part->evaluation.scores.heads[h].tasks[t];
      task.relative_error = part->evaluation.relative_errors[h][t];
      task.support = scores.support.value_or(scores.labels);
    }
  }
}

Diagnosis Diagnostics::diagnose(std::span<const ScoredPart> parts, Ending ending) const {
  const Progress& progress = trainer_->progress();
  const bool kept_best =
      ending == Ending::finished && trainer_->settings().keep_best && progress.best_epoch > 0;
  Diagnosis diagnosis{.ending = ending,
                      .steps = steps_,
                      .clipped_steps = clipped_steps_,
                      .clip_norm = trainer_->optimizer().settings().clip_norm,
                      .gradient_norm = norm_.mean(),
                      .best_epoch = progress.best_epoch,
                      .kept_epoch = kept_best ? progress.best_epoch : progress.epoch,
                      .stopped_early = trainer_->stopped_early()};
  diagnosis.epochs.resize(std::max<Index>(progress.epoch - epochs_.size(), 0));
  for (const Value& epoch : epochs_.items()) {
    const std::vector<Value> numbers(epoch.items().begin(), epoch.items().end());
    diagnosis.epochs.push_back(
        {number_if_any(numbers.at(0)), number_if_any(numbers.at(1)), number_if_any(numbers.at(2))});
  }
  if (!parts.empty()) {
    diagnosis.scored_on = parts.front().name;
    diagnosis.error = parts.front().evaluation.error;
  }
  for (const ParameterLog& log : parameters_) {
    const bool in_trunk = diagnosis.parameters.size() < trainer_->model().trunk_parameters().size();
    diagnosis.parameters.push_back(log.diagnose(trainer_->optimizer().state(log.parameter())));
    diagnosis.parameters.back().in_trunk = in_trunk;
  }
  diagnose_tasks(parts.empty() ? nullptr : &parts.front(), diagnosis);
  if (ending != Ending::diverged) diagnosis.layers = find_dead_units(*trainer_);
  diagnosis.findings = find_problems(diagnosis);
  return diagnosis;
}

}  // namespace lacuna
