#include <lacuna/core/json.h>
#include <lacuna/experiment/ranked_run.h>
#include <lacuna/experiment/run_identity.h>
#include <lacuna/train/distributed/agreement.h>

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

namespace lacuna {

void RankedRun::join(Experiment& experiment, Trainer& trainer) {
  const auto require_same = [&](const std::string& text, const char* what) {
    if (const std::optional<int> rank = first_to_differ(text, *ranks_)) {
      throw InputError(fmt::format(
          "ranks 0 and {} have different {}; give every rank the same command and the same, whole "
          "files",
          *rank, what));
    }
  };
  require_same(
      to_json(identity_of(experiment).at("settings")) + to_json(experiment.config.at("training")),
      "configs");
  require_same(fingerprint_of(experiment.data), "data");

  trainer.join(*ranks_);
  trainer.observe(*this);
  std::vector<bool> is_mapped;
  std::ranges::transform(experiment.data.summary.features, std::back_inserter(is_mapped),
                         &DataSummary::Group::is_mapped);
  trainer.share().keep(experiment.data.dataset, is_mapped);
}

Value RankedRun::summary(const Trainer& trainer) {
  const Index ranks = ranks_->size();
  const std::vector<Index> sent = ranks_->all_gather_one(step_bytes_);
  Index dense_bytes = 0;
  for (const Parameter* parameter : trainer.optimizer().parameters())
    dense_bytes += parameter->frozen ? 0 : parameter->values().size() * Index{sizeof(float)};
  // A ring all-reduce sends all but one part of the gradient twice.
  Value summary = Value::map(
      {{"ranks", ranks}, {"dense_bytes_per_step", 2 * dense_bytes * (ranks - 1) / ranks}});
  if (steps_ > 0)
    summary["bytes_per_step"] = std::reduce(sent.begin(), sent.end()) / (ranks * steps_);
  return summary;
}

void RankedRun::on_start(Trainer&) {
  agree_on_stop();
  sent_before_step_ = ranks_->bytes_sent();
}

void RankedRun::on_step(Trainer&, const StepReport&) {
  agree_on_stop();
  ++steps_;
  step_bytes_ += ranks_->bytes_sent() - std::exchange(sent_before_step_, ranks_->bytes_sent());
}

void RankedRun::on_epoch(Trainer& trainer, const EpochReport&) {
  require_same_weights(trainer.optimizer().parameters(), *ranks_);
  sent_before_step_ = ranks_->bytes_sent();
}

void RankedRun::agree_on_stop() { stop_ = ranks_->any(own_stop_ != nullptr && *own_stop_); }

}  // namespace lacuna
