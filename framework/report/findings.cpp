// Each rule reads a Diagnosis and may give one Finding. docs/diagnostics.md states the thresholds.
#include <lacuna/core/text.h>
#include <lacuna/report/diagnosis.h>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lacuna {
namespace {

using Names = std::vector<std::string>;
using MaybeFinding = std::optional<Finding>;

constexpr Index kFewestStepsToJudge = 10;
constexpr Index kFewestLabelsToJudge = 10;

template <class Item, class Predicate>
Names names_where(const std::vector<Item>& items, const Predicate& holds) {
  Names names;
  for (const Item& item : items) {
    if (holds(item)) names.push_back(item.name);
  }
  return names;
}

// "The task 'a'", or "12 tasks ('a', 'b', 'c' and 9 more)".
std::string subject_of(const Names& names, std::string_view noun) {
  constexpr Index kNamed = 5;
  if (names.size() == 1) return fmt::format("The {} {}", noun, quote(names.front()));
  Names quoted;
  for (const std::string& name : names) quoted.push_back(quote(name));
  return fmt::format("{} ({})", count_of(std::ssize(names), noun), list_in_words(quoted, kNamed));
}

MaybeFinding finding_about(Names names, std::string_view noun, Finding finding) {
  if (names.empty()) return std::nullopt;
  finding.message = subject_of(names, noun) + " " + finding.message;
  finding.subjects = std::move(names);
  return finding;
}

std::string_view scored_rows(const Diagnosis& run) {
  if (run.scored_on == "valid") return "validation";
  return run.scored_on == "test" ? "test" : "training";
}

bool is_trained_matrix(const ParameterDiagnosis& parameter) {
  return parameter.initial_size > 0 && parameter.name.ends_with("weight") &&
         parameter.activity.present_steps >= kFewestStepsToJudge;
}

MaybeFinding divergence(const Diagnosis& run) {
  if (run.ending != Ending::diverged) return std::nullopt;
  return Finding{"diverged", true,
                 fmt::format("Training met a number that is not finite after {}.",
                             count_of(run.steps, "step")),
                 "Lower optimizer.lr or set optimizer.clip_norm, and look for extreme features and "
                 "labels with 'lacuna check'."};
}

MaybeFinding unlabelled_tasks(const Diagnosis& run) {
  return finding_about(
      names_where(
          run.tasks,
          [](const TaskDiagnosis& task) { return task.labels == 0 && !task.is_transferred; }),
      "task",
      {"no_labels", true, "never had a label in training, and so learned nothing.",
       "Check the column, its missing markers, its weight and the split, or leave it out."});
}

MaybeFinding single_class_tasks(const Diagnosis& run) {
  const auto has_one_class = [&](const TaskDiagnosis& task) {
    return task.has_one_value && run.heads[task.head].has_classes;
  };
  return finding_about(
      names_where(run.tasks, has_one_class), "task",
      {"one_class", true, "had only one class in training, so there was nothing to tell apart.",
       "If blanks stand for the other class, write that class in; otherwise find examples of it, "
       "or leave the task out."});
}

MaybeFinding constant_tasks(const Diagnosis& run) {
  const auto is_constant = [&](const TaskDiagnosis& task) {
    return task.has_one_value && !run.heads[task.head].has_classes &&
           task.labels >= kFewestLabelsToJudge;
  };
  return finding_about(names_where(run.tasks, is_constant), "task",
                       {"one_value", true, "had the same value in every training label.",
                        "If that value stands for a gap, add it to data.missing; otherwise leave "
                        "the task out."});
}

MaybeFinding unconnected_parameters(const Diagnosis& run) {
  const auto is_unconnected = [&](const ParameterDiagnosis& parameter) {
    return run.steps > 0 && parameter.activity.absent(Reason::no_path) == run.steps;
  };
  return finding_about(names_where(run.parameters, is_unconnected), "parameter",
                       {"no_path", true, "had no path to a loss, and never moved.",
                        "Use it in something that a loss reads, or remove it."});
}

MaybeFinding dead_layers(const Diagnosis& run) {
  const auto share = [](const LayerDiagnosis& layer) {
    return static_cast<double>(layer.dead_units) / static_cast<double>(layer.units);
  };
  const auto is_mostly_dead = [&](const LayerDiagnosis& layer) {
    return layer.rows >= 32 && share(layer) > 0.5;
  };
  if (run.layers.empty() || run.steps == 0) return std::nullopt;
  const LayerDiagnosis& worst = *std::ranges::max_element(run.layers, {}, share);
  Names names = names_where(run.layers, is_mostly_dead);
  std::string message = fmt::format("had mostly dead units: {} of {}{} gave zero for each of {}.",
                                    with_commas(worst.dead_units), with_commas(worst.units),
                                    names.size() > 1 ? " in " + quote(worst.name) : "",
                                    count_of(worst.rows, "training row"));
  return finding_about(std::move(names), "layer",
                       {"dead_units", share(worst) >= 0.9, std::move(message),
                        "Lower optimizer.lr, or set trunk.activation to gelu or trunk.layer_norm "
                        "to true."});
}

MaybeFinding vanishing_gradients(const Diagnosis& run) {
  double largest = 0;
  for (const ParameterDiagnosis& parameter : run.parameters) {
    largest = std::max(largest, parameter.gradient_norm.value_or(0));
  }
  const auto vanishes = [&](const ParameterDiagnosis& parameter) {
    return parameter.in_trunk && is_trained_matrix(parameter) &&
           parameter.gradient_norm.value_or(largest) < 1e-4 * largest;
  };
  return finding_about(
      names_where(run.parameters, vanishes), "parameter",
      {"vanishing_gradients", true,
       "had vanishing gradients, below a ten-thousandth of the largest in the model.",
       "Use fewer layers, trunk.residual or trunk.layer_norm, and relu or gelu in place of sigmoid "
       "or tanh."});
}

MaybeFinding stuck_parameters(const Diagnosis& run) {
  const auto is_stuck = [](const ParameterDiagnosis& parameter) {
    return is_trained_matrix(parameter) && !parameter.is_held &&
           parameter.activity.moved < 1e-4 * parameter.initial_size;
  };
  return finding_about(names_where(run.parameters, is_stuck), "parameter",
                       {"not_moving", true,
                        "had gradients, but moved by under a ten-thousandth of the initial size.",
                        "Unless that is meant, raise optimizer.lr or the head's lr_scale."});
}

MaybeFinding constant_clipping(const Diagnosis& run) {
  if (run.steps < kFewestStepsToJudge || 10 * run.clipped_steps < 9 * run.steps) {
    return std::nullopt;
  }
  const double norm = run.gradient_norm.value_or(0);
  return Finding{
      "clipping", norm > 10 * run.clip_norm,
      fmt::format("Gradients were clipped on {} of {}: their norm was {:.3g} on "
                  "average, and the limit is {:g}.",
                  with_commas(run.clipped_steps), count_of(run.steps, "step"), norm, run.clip_norm),
      fmt::format("Raise optimizer.clip_norm to about {:.2g}, so that clipping catches "
                  "only the outliers.",
                  2 * norm)};
}

MaybeFinding tasks_below_baseline(const Diagnosis& run) {
  // The margin is over three standard errors of a ROC AUC, so chance alone seldom crosses it.
  const auto is_worse = [](const TaskDiagnosis& task) {
    return task.support >= kFewestLabelsToJudge && !task.has_one_value &&
           task.relative_error > 1 + std::max(0.02, 2 / std::sqrt(task.support));
  };
  if (run.steps == 0) return std::nullopt;
  Names names = names_where(run.tasks, is_worse);
  const bool widespread = 10 * names.size() >= run.tasks.size();
  return finding_about(
      std::move(names), "task",
      {"worse_than_baseline", widespread,
       fmt::format("did worse on the {} rows than the baseline of a constant prediction.",
                   scored_rows(run)),
       "Look for wrong labels or a shift between the parts of the split. With few labels, add "
       "dropout or weight decay."});
}

MaybeFinding nothing_learned(const Diagnosis& run) {
  Index labels = 0;
  for (const TaskDiagnosis& task : run.tasks) labels += task.relative_error ? task.support : 0;
  const double error = run.error.value_or(0);
  if (run.steps < kFewestStepsToJudge || labels < 100 || error < 0.99) return std::nullopt;
  return Finding{"not_learning", true,
                 fmt::format("The model is no better than constant predictions: its error on the "
                             "{} rows is {:.3f}, and theirs is 1.",
                             scored_rows(run), error),
                 "Check that the features belong to these labels, row for row. Then try "
                 "optimizer.lr ten times higher and lower, and more epochs."};
}

MaybeFinding overfitting(const Diagnosis& run) {
  const Index epochs = std::ssize(run.epochs);
  if (run.best_epoch == 0 || run.best_epoch >= epochs) return std::nullopt;
  const bool kept_best = run.kept_epoch == run.best_epoch;
  // Going a little past the best epoch is how the best is found.
  if (kept_best &&
      (run.stopped_early || epochs < std::max(run.best_epoch + 10, 3 * run.best_epoch))) {
    return std::nullopt;
  }
  const EpochDiagnosis& best = run.epochs[run.best_epoch - 1];
  const EpochDiagnosis& last = run.epochs.back();
  const double loss_then = best.valid_loss.value_or(0);
  const double loss_now = last.valid_loss.value_or(0);
  const bool got_worse = loss_now - loss_then > 0.1 * std::abs(loss_then) &&
                         last.valid_error.value_or(1) > best.valid_error.value_or(0) + 0.05;
  if (!got_worse || last.training_loss >= best.training_loss) return std::nullopt;
  return Finding{
      "overfitting", !kept_best,
      fmt::format("The model was overfitting after epoch {} of {}: the training loss fell, and the "
                  "validation loss rose from {:.3g} to {:.3g}. The weights of epoch {} were kept.",
                  run.best_epoch, epochs, loss_then, loss_now, run.kept_epoch),
      fmt::format(
          "{}, and add dropout or weight decay.",
          kept_best ? "Set training.patience to stop sooner" : "Set training.keep to best")};
}

}  // namespace

std::vector<Finding> find_problems(const Diagnosis& diagnosis) {
  std::vector<Finding> findings;
  for (const auto rule :
       {divergence, unlabelled_tasks, single_class_tasks, constant_tasks, unconnected_parameters,
        dead_layers, vanishing_gradients, stuck_parameters, constant_clipping, nothing_learned,
        tasks_below_baseline, overfitting}) {
    if (MaybeFinding finding = rule(diagnosis)) findings.push_back(std::move(*finding));
  }
  std::ranges::stable_sort(findings, std::greater(), &Finding::serious);
  return findings;
}

}  // namespace lacuna
