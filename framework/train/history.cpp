#include <lacuna/core/json.h>
#include <lacuna/io/atomic_file.h>
#include <lacuna/train/history.h>
#include <lacuna/train/trainer.h>

#include <fmt/core.h>

#include <numeric>

namespace lacuna {
namespace {

Value training_record(const Trainer& trainer) {
  Value heads = Value::map();
  double loss_sum = 0;
  double labels = 0;
  for (std::size_t h = 0; h < trainer.tallies().size(); ++h) {
    const HeadTally& tally = trainer.tallies()[h];
    heads.append(trainer.model().heads()[h].spec.name, Value::map({{"loss", tally.loss()}}));
    loss_sum += tally.loss().value_or(0) * static_cast<double>(tally.labels());
    labels += static_cast<double>(tally.labels());
  }
  return Value::map({{"loss", loss_sum / labels}, {"heads", heads}});
}

Value validation_record(const Evaluation& evaluation) {
  Value heads = Value::map();
  for (std::size_t h = 0; h < evaluation.outcomes.size(); ++h) {
    const HeadScores& scores = evaluation.scores.heads[h];
    const std::vector<float>& losses = evaluation.outcomes[h].losses;
    Value means = Value::map({{"loss", std::accumulate(losses.begin(), losses.end(), 0.0) /
                                           static_cast<double>(losses.size())}});
    for (const std::string& metric : scores.metric_names()) {
      means[metric] = scores.mean(metric, evaluation.scores.min_labels).value;
    }
    heads.append(scores.name, std::move(means));
  }
  return Value::map({{"loss", evaluation.loss}, {"error", evaluation.error}, {"heads", heads}});
}

}  // namespace

void History::on_start(Trainer&) {
  if (path_.empty()) return;
  // A killed run may have written lines beyond its last checkpoint.
  std::string lines;
  for (const Value& record : epochs_.items()) lines += to_json(record) + "\n";
  write_file_atomically(path_, lines);
  file_.open(path_, std::ios::app);
}

void History::on_epoch(Trainer& trainer, const EpochReport& report) {
  Value record = Value::map({{"epoch", report.epoch},
                             {"step", trainer.optimizer().steps()},
                             {"lr", report.lr},
                             {"objective", report.objective},
                             {"train", training_record(trainer)}});
  if (report.valid) {
    record["valid"] = validation_record(*report.valid);
    record["best"] = report.is_best;
  }
  if (!path_.empty() && !(file_ << to_json(record) + "\n" << std::flush)) {
    throw Error(fmt::format("{}: cannot write: {}", path_, std::generic_category().message(errno)));
  }
  epochs_.push_back(std::move(record));
}

void History::archive(Archive& archive) {
  if (archive.has_value("history")) archive.value("history", epochs_);
}

}  // namespace lacuna
