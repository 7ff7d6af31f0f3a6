#include <lacuna/core/memory_limit.h>
#include <lacuna/model/label_check.h>
#include <lacuna/train/distributed/agreement.h>
#include <lacuna/train/distributed/shared_evaluation.h>
#include <lacuna/train/trainer.h>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace lacuna {
namespace {

Recipe completed(Recipe recipe) {
  constexpr Index kLargest = std::numeric_limits<Id>::max();
  const TrainingSettings& training = recipe.training;
  if (!recipe.rule) throw InputError("a Recipe needs a rule, such as make<Adam>()");
  if (training.epochs < 0 || training.patience < 0 || training.batch_size < 1 ||
      training.accumulate < 1 ||
      std::max({training.epochs, training.batch_size, training.accumulate}) > kLargest) {
    throw InputError(
        fmt::format("epochs and patience must be from 0, and batch_size and accumulate "
                    "from 1, up to {}",
                    with_commas(kLargest)));
  }
  if (!recipe.balancer) recipe.balancer = std::make_shared<TaskBalancer>();
  return recipe;
}

bool has_training_label(const Dataset& dataset, Index row) {
  return std::ranges::any_of(dataset.labels, [&](const Labels& labels) {
    for (Index entry = labels.cells.starts.at(row); entry < labels.cells.starts.at(row + 1);
         ++entry) {
      if (labels.weight(entry) != 0) return true;
    }
    return false;
  });
}

// A guess from above at one batch's activations and their gradients.
double activation_bytes(const Graph& graph, Index rows) {
  double cols = 0;
  for (int id = 0; id < graph.size(); ++id) {
    const Graph::Definition& node = graph.definition(id);
    if (node.op && node.op->is_differentiable(0) && node.shape.per == Shape::Per::row) {
      cols += static_cast<double>(node.shape.rows * node.shape.cols);
    }
  }
  return 3 * sizeof(float) * cols * static_cast<double>(rows);
}

}  // namespace

Trainer::Trainer(Model& model, const Dataset& dataset, Split split, Recipe recipe,
                 Executor& executor)
    : model_(&model),
      dataset_(&dataset),
      split_(std::move(split)),
      recipe_(completed(std::move(recipe))),
      executor_(&executor),
      gradients_(model, dataset, *recipe_.balancer, settings().reduction, settings().batch_size,
                 executor),
      optimizer_(model.graph().parameters(), recipe_.rule, executor, recipe_.optimizer) {
  check_labels(model.architecture().heads, model.schema(), dataset);
  std::erase_if(split_.train, [&](Index row) { return !has_training_label(dataset, row); });
  if (split_.train.empty())
    throw InputError("no training row has a label, so there is nothing to learn");
  if (const auto& sampling = recipe_.training.sampling)
    sampling_weights_ = sampling->weights(dataset, split_.train);
  require_memory(bytes_needed(), "training",
                 "use narrower layers or a smaller training.batch_size");
}

double Trainer::bytes_needed() const {
  auto copies = static_cast<double>(1 + recipe_.rule->slots().size());
  if (recipe_.optimizer.average > 0) ++copies;
  if (settings().keep_best && !split_.valid.empty()) ++copies;
  double values = 0;
  for (const Parameter* parameter : optimizer_.parameters()) {
    const bool has_dense_gradient = parameter->layout().units != Units::rows;
    values +=
        static_cast<double>(parameter->values().size()) * (copies + (has_dense_gradient ? 1 : 0));
  }
  const Index batch_rows = std::min(settings().batch_size, std::ssize(split_.train));
  return values * sizeof(float) + activation_bytes(model_->graph(), batch_rows);
}

bool Trainer::stopped_early() const {
  return settings().patience > 0 && progress_.best_epoch > 0 &&
         progress_.epoch - std::max(progress_.best_epoch, settings().thaw_after) >=
             settings().patience;
}

void Trainer::join(Collective& ranks) {
  ranks_ = &ranks;
  gradients_.join(ranks, *dataset_);
}

Share Trainer::share() const { return ranks_ ? Share{ranks_->rank(), ranks_->size()} : Share(); }

void Trainer::fit() {
  if (std::exchange(fitted_, true)) throw InputError("a Trainer fits once; make another to go on");
  if (ranks_) {
    BroadcastArchive from_first_rank(*ranks_);
    archive_training(from_first_rank);
  }
  for (Observer* observer : observers_) observer->on_start(*this);
  while (progress_.epoch < settings().epochs && !stopped_early()) {
    thaw_when_due();
    order_rows();
    while (progress_.batch < steps_per_epoch()) step();
    end_epoch();
  }
  for (Observer* observer : observers_) observer->on_end(*this);
  take_final_weights();
}

void Trainer::thaw_when_due() {
  if (settings().thaw_after == 0 || progress_.epoch < settings().thaw_after) return;
  for (Parameter* parameter : model_->parameters()) parameter->frozen = false;
}

void Trainer::order_rows() {
  const Random random = model_->graph().random();
  order_ = settings().sampling ? sample_rows(split_.train, sampling_weights_,
                                             random.fork("sampling").fork(progress_.epoch))
                               : split_.train;
  if (settings().shuffle) random.fork("order").fork(progress_.epoch).shuffle(std::span(order_));
}

void Trainer::step() {
  if (progress_.batch == 0) {
    progress_.objective_sum = 0;
    for (HeadTally& tally : gradients_.tallies()) tally.start_epoch();
  }
  const Index first = progress_.batch * step_rows();
  const auto rows =
      std::span(order_).subspan(first, std::min(step_rows(), std::ssize(order_) - first));
  const Clock clock{optimizer_.steps(), settings().epochs * steps_per_epoch(), steps_per_epoch(),
                    recipe_.rule->lr()};
  const double lr_factor = recipe_.schedule ? recipe_.schedule->factor(clock) : 1;

  const std::span<Gradient> gradients = gradients_.compute(rows, clock.step);
  for (Observer* observer : observers_) observer->on_gradients(*this, gradients);
  const StepResult result = optimizer_.step(gradients, lr_factor);

  ++progress_.batch;
  progress_.objective_sum += gradients_.objective();
  progress_.lr = lr_factor * recipe_.rule->lr();
  const StepReport report{std::ssize(rows), gradients_.objective(), progress_.lr, result,
                          gradients};
  for (Observer* observer : observers_) observer->on_step(*this, report);
}

void Trainer::end_epoch() {
  EpochReport report{.epoch = ++progress_.epoch,
                     .objective = progress_.objective_sum / static_cast<double>(progress_.batch),
                     .lr = progress_.lr};
  progress_.batch = 0;
  std::optional<double> error;
  if (!split_.valid.empty()) {
    optimizer_.swap_averages();
    report.valid =
        evaluate_across(ranks_, *model_, *dataset_, split_.valid, *executor_, settings().means);
    error = report.valid->error ? report.valid->error : report.valid->loss;
    report.is_best = error && *error < progress_.best_error;
    if (report.is_best) {
      progress_.best_error = *error;
      progress_.best_epoch = progress_.epoch;
      remember_best();
    }
    optimizer_.swap_averages();
  }
  if (recipe_.schedule) recipe_.schedule->end_epoch(error.value_or(report.objective));
  recipe_.balancer->end_epoch(tallies());
  for (Observer* observer : observers_) observer->on_epoch(*this, report);
}

void Trainer::remember_best() {
  if (!settings().keep_best) return;
  const std::span<Parameter* const> parameters = model_->parameters();
  best_weights_.resize(parameters.size());
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    const ConstMatrixView values = parameters[i]->values();
    best_weights_[i].resize(values.rows, values.cols);
    executor_->for_ranges(values.size(), 1, [&](Index begin, Index end, Worker&) {
      std::copy(values.data + begin, values.data + end, best_weights_[i].data() + begin);
    });
  }
}

void Trainer::take_final_weights() {
  if (best_weights_.empty()) optimizer_.swap_averages();
  const std::span<Parameter* const> parameters = model_->parameters();
  for (std::size_t i = 0; i < best_weights_.size(); ++i)
    parameters[i]->swap_values(best_weights_[i]);
  best_weights_.clear();
  for (const Parameter* parameter : parameters) {
    const ConstMatrixView values = parameter->values();
    if (!std::all_of(values.data, values.data + values.size(),
                     [](float w) { return std::isfinite(w); })) {
      throw NonFinite(
          fmt::format("step {}: the weights of {} are not finite; lower the learning rate",
                      optimizer_.steps(), quote(parameter->name())));
    }
  }
}

void Trainer::archive(Archive& archive) {
  archive_training(archive);
  for (Observer* observer : observers_) observer->archive(archive);
}

void Trainer::archive_training(Archive& archive) {
  archive.number("progress/epoch", progress_.epoch);
  archive.number("progress/batch", progress_.batch);
  archive.number("progress/best_epoch", progress_.best_epoch);
  archive.number("progress/best_error", progress_.best_error);
  archive.number("progress/objective_sum", progress_.objective_sum);
  archive.number("progress/lr", progress_.lr);
  optimizer_.archive(archive);
  if (archive.is_loading() && progress_.best_epoch > 0) remember_best();  // for their shapes
  for (std::size_t i = 0; i < best_weights_.size(); ++i) {
    archive.array("best/" + model_->parameters()[i]->name(), best_weights_[i].values());
  }
  for (std::size_t h = 0; h < model_->heads().size(); ++h) {
    gradients_.tallies()[h].archive(archive, model_->heads()[h].spec.name);
  }
  if (recipe_.schedule) recipe_.schedule->archive(archive);
  recipe_.balancer->archive(archive);
}

}  // namespace lacuna
