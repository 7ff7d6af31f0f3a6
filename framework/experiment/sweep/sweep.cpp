#include <lacuna/core/json.h>
#include <lacuna/core/yaml.h>
#include <lacuna/data/sources.h>
#include <lacuna/experiment/run_identity.h>
#include <lacuna/experiment/sweep/folder.h>
#include <lacuna/experiment/sweep/sweep.h>
#include <lacuna/io/atomic_file.h>
#include <lacuna/io/directory_lock.h>

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <future>
#include <mutex>

namespace lacuna {
namespace {

SweepResults plan_sweep(const Value& config) {
  Options root(config);
  if (!root.has("sweep")) {
    root.fail_missing("sweep",
                      "say what to compare, as in sweep: {vary: {optimizer.lr: "
                      "[0.001, 0.01]}, seeds: 3}");
  }
  SweepResults results{read_sweep(root, root.integer("seed", 0, "", Range::at_least(0)))};
  results.trials = plan_trials(results.spec, config);
  return results;
}

class Sweeper {
 public:
  Sweeper(const Value& config, const Catalog& catalog, const SweepSettings& settings)
      : config_(&config),
        catalog_(&catalog),
        settings_(settings),
        folder_(settings.directory),
        results_(plan_sweep(config)) {}

  SweepResults sweep() && {
    check_folder();
    const DataSummary data = try_first_trial();
    const DirectoryLock lock = claim_directory();
    share_out(&Sweeper::take_finished, jobs_where([&](const Job& job) {
      return std::filesystem::exists(files_of(job).metrics());
    }));
    folder_.write(results_);
    const std::vector<Job> left = jobs_where([](const Job& job) { return job.is_pending(); });
    if (settings_.observer != nullptr)
      settings_.observer->on_start(results_, data, std::ssize(left));
    try {
      share_out(&Sweeper::train, left);
      share_out(&Sweeper::train, lacking_models());
    } catch (const Interrupted&) {
      folder_.write(results_);
      throw Interrupted("stopped; go on with --resume");
    }
    folder_.write(results_);
    drop_beaten_models();
    return std::move(results_);
  }

 private:
  struct Job {
    Trial* trial;
    TrialRun* run;
    bool is_pending() const { return run->scores.is_null() && run->failure.empty(); }
  };

  const SweepSpec& spec() const { return results_.spec; }
  RunFolder files_of(const Job& job) const { return folder_.run(job.run->folder); }

  std::vector<Job> jobs_where(FunctionRef<bool(const Job&)> wanted) {
    std::vector<Job> jobs;
    for (Trial& trial : results_.trials) {
      for (TrialRun& run : trial.runs) {
        if (wanted({&trial, &run})) jobs.push_back({&trial, &run});
      }
    }
    return jobs;
  }

  Experiment load(const Job& job, Executor& executor) {
    Experiment experiment = Experiment::load(job.trial->config_of(*job.run, *config_), *catalog_,
                                             executor, {.sources = &sources_});
    if (experiment.transfer && folder_.owns(experiment.transfer->path)) {
      throw InputError(
          experiment.transfer->path +
          ": the sweep may delete the model that it starts from; choose another --out");
    }
    return experiment;
  }

  void check_folder() const {
    folder_.require_nothing_foreign();
    if (settings_.earlier != EarlierRun::refuse || !folder_.holds_sweep()) return;
    throw InputError(folder_.directory() + ": this folder holds an earlier sweep; go on with " +
                     "--resume, replace it with --force, or choose another --out");
  }

  DirectoryLock claim_directory() const {
    std::error_code error;
    std::filesystem::create_directories(folder_.directory(), error);
    if (error) {
      throw InputError(
          fmt::format("{}: cannot make the folder: {}", folder_.directory(), error.message()));
    }
    DirectoryLock lock(folder_.directory());
    check_folder();
    remove_unfinished_files(folder_.directory());
    if (settings_.earlier == EarlierRun::replace) folder_.clear();
    return lock;
  }

  // Scores an untrained model, so that a fault that all trials share is found before any trains.
  DataSummary try_first_trial() {
    Executor executor(settings_.threads);
    std::exception_ptr first_fault;
    for (Trial& trial : results_.trials) {
      std::optional<Experiment> experiment;
      Value metrics;
      try {
        experiment = load({&trial, trial.runs.data()}, executor);
        metrics = score_splits(experiment->make_model(), experiment->data, {}, executor);
      } catch (const InputError&) {
        if (!first_fault) first_fault = std::current_exception();
        continue;
      }
      scores_of(metrics);
      return experiment->data.summary;
    }
    std::rethrow_exception(first_fault);
  }

  Value scores_of(const Value& metrics) const {
    Value scores = summarize_run(metrics, spec().select);
    const Value* valid = scores.find("valid");
    if (valid == nullptr) {
      throw InputError(spec().where + ": trials are ranked on validation rows, and there are " +
                       "none; hold some out in data.split, or set sweep.folds");
    }
    if (valid->find(spec().select) == nullptr) {
      throw InputError(fmt::format("{}.select: there is no score {}; {}", spec().where,
                                   quote(spec().select), suggest(spec().select, valid->keys())));
    }
    return scores;
  }

  // Each thread takes the next job when it is free, and has an executor of its own.
  void share_out(void (Sweeper::*work)(const Job&, Executor&), const std::vector<Job>& jobs) {
    const Index threads = settings_.threads > 0 ? settings_.threads : Executor().threads();
    const Index lanes =
        std::min({std::ssize(jobs), threads, settings_.jobs > 0 ? settings_.jobs : threads});
    std::atomic<std::size_t> next = 0;
    const auto run_lane = [&](Index lane) {
      try {
        Executor executor(static_cast<int>((threads + lane) / lanes));
        for (std::size_t i = next++; i < jobs.size(); i = next++) {
          if (settings_.stop != nullptr && *settings_.stop) throw Interrupted("stopped");
          (this->*work)(jobs[i], executor);
        }
      } catch (...) {
        next = jobs.size();
        throw;
      }
    };
    std::vector<std::future<void>> running;
    running.reserve(lanes);
    for (Index lane = 0; lane < lanes; ++lane)
      running.push_back(std::async(std::launch::async, run_lane, lane));
    for (std::future<void>& lane : running) lane.get();
  }

  void record(const Job& job, Value scores) const {
    if (scores.at("valid").at(spec().select).is_null()) {
      job.run->failure = fmt::format("the validation rows give no {}", quote(spec().select));
    } else {
      job.run->scores = std::move(scores);
    }
  }

  void take_finished(const Job& job, Executor& executor) {
    const RunFolder files = files_of(job);
    const Value metrics = parse_json(read_file(files.metrics()), files.metrics());
    require_same_result(files, metrics, load(job, executor));
    record(job, scores_of(metrics));
  }

  Value train_and_score(const Job& job, Executor& executor) {
    const RunFolder files = files_of(job);
    Experiment experiment = load(job, executor);
    experiment.checkpoints.at_end = false;
    const bool resumes = std::filesystem::exists(files.checkpoint());
    const RunResult result = run(experiment,
                                 {.directory = files.directory(),
                                  .earlier = resumes ? EarlierRun::resume : EarlierRun::replace,
                                  .stop = settings_.stop,
                                  .saves_model = spec().keep != KeptModels::none,
                                  .writes_reports = spec().writes_reports},
                                 executor);
    std::filesystem::remove(files.checkpoint());
    return scores_of(result.metrics);
  }

  void train(const Job& job, Executor& executor) {
    const auto start = std::chrono::steady_clock::now();
    Value scores;
    std::string failure;
    try {
      scores = train_and_score(job, executor);
    } catch (const Interrupted&) {
      throw;
    } catch (const std::exception& error) {
      failure = error.what();
    }
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    const std::scoped_lock lock(mutex_);
    job.run->scores = {};
    job.run->failure = failure;
    if (failure.empty()) record(job, std::move(scores));
    if (settings_.observer != nullptr)
      settings_.observer->on_run(*job.trial, *job.run, taken.count());
    if (trial_score(*job.trial, "valid", spec().select)) drop_beaten_models();
  }

  // Runs that finished while their models were not wanted.
  std::vector<Job> lacking_models() {
    const std::vector<const Trial*> ranked = results_.ranked();
    if (ranked.empty() || spec().keep == KeptModels::none) return {};
    return jobs_where([&](const Job& job) {
      return (spec().keep == KeptModels::all || job.trial == ranked.front()) &&
             job.run->failure.empty() && !std::filesystem::exists(files_of(job).model());
    });
  }

  void drop_beaten_models() {
    const std::vector<const Trial*> ranked = results_.ranked();
    if (ranked.empty() || spec().keep != KeptModels::best) return;
    for (const Trial& trial : results_.trials) {
      const bool is_open = std::ranges::any_of(trial.runs, [](const TrialRun& run) {
        return run.scores.is_null() && run.failure.empty();
      });
      if (is_open || &trial == ranked.front()) continue;
      for (const TrialRun& run : trial.runs)
        std::filesystem::remove(folder_.run(run.folder).model());
    }
  }

  const Value* config_;
  const Catalog* catalog_;
  SweepSettings settings_;
  SweepFolder folder_;
  SweepResults results_;
  Sources sources_;
  std::mutex mutex_;  // guards the results while runs train
};

}  // namespace

SweepResults run_sweep(const Value& config, const Catalog& catalog, const SweepSettings& settings) {
  return Sweeper(config, catalog, settings).sweep();
}

}  // namespace lacuna
