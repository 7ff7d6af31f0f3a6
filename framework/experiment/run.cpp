#include <lacuna/core/json.h>
#include <lacuna/core/yaml.h>
#include <lacuna/experiment/ranked_run.h>
#include <lacuna/experiment/run.h>
#include <lacuna/experiment/run_folder.h>
#include <lacuna/experiment/run_identity.h>
#include <lacuna/experiment/run_reporter.h>
#include <lacuna/io/atomic_file.h>
#include <lacuna/io/directory_lock.h>
#include <lacuna/train/distributed/shared_evaluation.h>
#include <lacuna/train/history.h>

#include <fmt/core.h>

#include <filesystem>
#include <optional>

namespace lacuna {
namespace {

constexpr int kMetricsVersion = 1;

void protect_transfer_source(const Experiment& experiment, const RunFolder& folder) {
  std::error_code ignored;
  if (experiment.transfer &&
      std::filesystem::equivalent(experiment.transfer->path, folder.model(), ignored)) {
    throw InputError(folder.model() +
                     ": the run would replace the model that it starts from; choose another --out");
  }
}

DirectoryLock claim_folder(const RunSettings& settings) {
  std::error_code error;
  std::filesystem::create_directories(settings.directory, error);
  if (error) {
    throw InputError(
        fmt::format("{}: cannot make the run folder: {}", settings.directory, error.message()));
  }
  DirectoryLock lock(settings.directory);
  check_run_folder(settings);
  remove_unfinished_files(settings.directory);
  return lock;
}

void restore(const RunFolder& folder, const Value& identity, Trainer& trainer) {
  const Checkpoint checkpoint(folder.checkpoint());
  require_same_run(checkpoint.about(), identity, folder.checkpoint());
  checkpoint.restore(trainer);
  const Progress& progress = trainer.progress();
  const Index begun = progress.epoch + (progress.batch > 0 ? 1 : 0);
  if (begun > trainer.settings().epochs) {
    throw InputError(
        fmt::format("{}: the run has reached epoch {}, so training.epochs cannot be {}",
                    folder.checkpoint(), begun, trainer.settings().epochs));
  }
}

// A finished run whose checkpoint has been deleted keeps its model.
RunResult keep_finished(const RunFolder& folder, const Experiment& experiment, Model model) {
  Value metrics = parse_json(read_file(folder.metrics()), folder.metrics());
  require_same_result(folder, metrics, experiment);
  model.load_weights(folder.model());
  return {std::move(model), std::move(metrics), Value::list()};
}

std::vector<ScoredPart> evaluate_parts(const Model& model, const LoadedData& data,
                                       MeanFilter filter, Executor& executor, Collective* ranks) {
  std::vector<ScoredPart> parts;
  const auto score = [&](const char* name, const std::vector<Index>& rows) {
    if (rows.empty()) return;
    parts.push_back({name, std::ssize(rows),
                     evaluate_across(ranks, model, data.dataset, rows, executor, filter)});
  };
  score("valid", data.split.valid);
  score("test", data.split.test);
  if (parts.empty()) score("train", data.split.train);
  return parts;
}

Value metrics_of(const Model& model, const std::vector<ScoredPart>& parts) {
  Value metrics = Value::map();
  for (const auto& [name, rows, evaluation] : parts) {
    metrics[name] = describe_part(evaluation, model.heads(), rows);
  }
  return metrics;
}

Value final_metrics(const Experiment& experiment, const Trainer& trainer,
                    const std::vector<ScoredPart>& parts) {
  Value metrics = metrics_of(trainer.model(), parts);
  const Progress& progress = trainer.progress();
  const bool kept_best = trainer.settings().keep_best && progress.best_epoch > 0;
  metrics["run"] = Value::map({{"format_version", kMetricsVersion},
                               {"epochs", progress.epoch},
                               {"steps", trainer.optimizer().steps()},
                               {"kept_epoch", kept_best ? progress.best_epoch : progress.epoch},
                               {"stopped_early", progress.epoch < trainer.settings().epochs},
                               {"weights", trainer.model().weight_count()},
                               {"data_fingerprint", fingerprint_of(experiment.data)}});
  if (experiment.transfer)
    metrics["run"]["transfer_fingerprint"] = experiment.transfer->fingerprint();
  return metrics;
}

void fit_or_report(Trainer& trainer, const std::optional<RunReporter>& reporter) {
  try {
    trainer.fit();
  } catch (const Interrupted&) {
    if (reporter) reporter->write_unfinished(Ending::interrupted);
    throw;
  } catch (const NonFinite&) {
    if (reporter) reporter->write_unfinished(Ending::diverged);
    throw;
  }
}

}  // namespace

void check_run_folder(const RunSettings& settings) {
  if (settings.directory.empty() || !leads(settings.ranks)) return;
  const RunFolder folder(settings.directory);
  if (folder.holds_users_config()) {
    throw InputError(
        fmt::format("{}: a run would replace this file, which no run wrote; choose "
                    "another --out",
                    folder.config()));
  }
  if (settings.earlier == EarlierRun::refuse && folder.holds_run()) {
    throw InputError(
        fmt::format("{}: this folder holds an earlier run; go on with --resume, "
                    "replace it with --force, or choose another --out",
                    settings.directory));
  }
}

Value describe_part(const Evaluation& evaluation, std::span<const ModelHead> heads, Index rows) {
  Value part = evaluation.scores.to_value();
  auto scores = part["tasks"].items().begin();
  for (const ModelHead& head : heads) {
    for (const Task& task : head.tasks) (scores++)->append("training_labels", task.training_labels);
  }
  part["rows"] = rows;
  part["loss"] = evaluation.loss;
  part["error"] = evaluation.error;
  return part;
}

Value score_splits(const Model& model, const LoadedData& data, MeanFilter filter,
                   Executor& executor) {
  return metrics_of(model, evaluate_parts(model, data, filter, executor, nullptr));
}

RunResult run(Experiment& experiment, const RunSettings& settings, Executor& executor) {
  const bool writes = !settings.directory.empty() && leads(settings.ranks);
  const RunFolder folder(settings.directory);
  const Value identity = identity_of(experiment);
  // Whatever can be refused is made before the folder is touched.
  Model model = experiment.make_model();
  Trainer trainer(model, experiment.data.dataset, experiment.data.split, experiment.recipe,
                  executor);
  History history(writes ? folder.history() : "");
  std::optional<RankedRun> ranked;
  if (settings.ranks) ranked.emplace(*settings.ranks, settings.stop);
  Checkpointer checkpointer(writes ? folder.checkpoint() : "", identity, experiment.checkpoints,
                            ranked ? &ranked->stop() : settings.stop);
  trainer.observe(history);
  std::optional<RunReporter> reporter;
  if (writes && settings.writes_reports) reporter.emplace(folder, trainer, history);
  for (Observer* observer : settings.observers) trainer.observe(*observer);
  if (ranked) ranked->join(experiment, trainer);
  trainer.observe(checkpointer);

  std::optional<DirectoryLock> lock;
  if (writes) {
    protect_transfer_source(experiment, folder);
    lock.emplace(claim_folder(settings));
    const bool resumes = settings.earlier == EarlierRun::resume;
    if (resumes && std::filesystem::exists(folder.checkpoint())) {
      restore(folder, identity, trainer);
    } else if (resumes && std::filesystem::exists(folder.model())) {
      if (ranked) ranked->is_finished(true);
      return keep_finished(folder, experiment, std::move(model));
    } else {
      folder.clear();
    }
    write_file_atomically(folder.config(),
                          std::string(RunFolder::kConfigHeading) + to_yaml(experiment.config));
  }
  if (ranked && ranked->is_finished(false)) return {std::move(model)};

  fit_or_report(trainer, reporter);
  const std::vector<ScoredPart> parts =
      evaluate_parts(model, experiment.data, trainer.settings().means, executor, settings.ranks);
  Value metrics = final_metrics(experiment, trainer, parts);
  if (ranked) metrics["run"]["distributed"] = ranked->summary(trainer);
  if (writes) {
    if (settings.saves_model) model.save(folder.model());
    write_file_atomically(folder.metrics(), to_json(metrics, 2) + "\n");
  }
  std::vector<Finding> findings = reporter ? reporter->write(parts) : std::vector<Finding>();
  return {std::move(model), std::move(metrics), history.epochs(), std::move(findings)};
}

}  // namespace lacuna
