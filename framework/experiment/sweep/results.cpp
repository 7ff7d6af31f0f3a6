#include <lacuna/core/random.h>
#include <lacuna/experiment/sweep/folder.h>
#include <lacuna/experiment/sweep/results.h>

#include <algorithm>
#include <cmath>

namespace lacuna {
namespace {

// The mean of a metric over the tasks of all heads that have it. Null if it covers none.
std::optional<Value> pooled_score(const Value& heads, const std::string& metric) {
  double sum = 0;
  double tasks = 0;
  bool known = false;
  for (const Value& head : heads.items()) {
    const Value* covered = head.at("covered").find(metric);
    known |= covered != nullptr;
    if (covered == nullptr || covered->number() == 0) continue;
    sum += covered->number() * head.at(metric).number();
    tasks += covered->number();
  }
  if (!known) return std::nullopt;
  return tasks > 0 ? Value(sum / tasks) : Value();
}

Value summarize_part(const Value& part, const std::string& select) {
  Value scores = Value::map({{"error", part.at("error")}, {"loss", part.at("loss")}});
  const Value& heads = part.at("heads");
  for (Index h = 0; h < heads.size(); ++h) {
    for (const std::string& metric : heads.items()[h].at("covered").keys())
      scores.append(heads.keys()[h] + "." + metric, heads.items()[h].at(metric));
  }
  if (scores.find(select) != nullptr) return scores;
  const std::size_t dot = select.rfind('.');
  if (dot == std::string::npos) {
    if (const auto pooled = pooled_score(heads, select)) scores.append(select, *pooled);
  } else if (const Value* task = part.at("tasks").find(select.substr(0, dot))) {
    if (const Value* score = task->find(select.substr(dot + 1))) scores.append(select, *score);
  }
  return scores;
}

// A hash of which tasks were trained, and on what scale they are scored.
std::string basis_of(const Value& part) {
  const Value& tasks = part.at("tasks");
  Random hash;
  for (Index t = 0; t < tasks.size(); ++t) {
    const Value& task = tasks.items()[t];
    if (task.at("training_labels").integer() == 0) continue;
    hash = hash.fork(tasks.keys()[t]);
    if (const Value* scale = task.find("scale")) hash = hash.fork(scale->text());
  }
  return std::to_string(hash.bits(0));
}

bool are_rivals(const SweepSpec& spec, const Trial& a, const Trial& b) {
  return std::ranges::all_of(spec.axes, [&](const SweepAxis& axis) {
    return !axis.is_compared || a.settings.at(axis.name) == b.settings.at(axis.name);
  });
}

Value trial_entry(const Trial& trial, const std::string& select) {
  Value entry = Value::map({{"name", trial.name}, {"settings", trial.settings}});
  for (const char* part : {"valid", "test"}) {
    if (const auto score = trial_score(trial, part, select))
      entry[part] = Value::map({{"mean", score->mean}, {"spread", score->spread}});
  }
  for (const TrialRun& run : trial.runs) entry["runs"].push_back(run.folder);
  if (const std::string failure = failure_of(trial); !failure.empty()) entry["failure"] = failure;
  return entry;
}

}  // namespace

Value summarize_run(const Value& metrics, const std::string& select) {
  Value scores = Value::map();
  for (const char* name : {"valid", "test"}) {
    if (const Value* part = metrics.find(name)) scores[name] = summarize_part(*part, select);
  }
  if (const Value* valid = metrics.find("valid")) scores["basis"] = basis_of(*valid);
  if (const Value* run = metrics.find("run"))
    scores["run"] = Value::map({{"epoch", run->at("kept_epoch")}});
  return scores;
}

std::optional<MeanAndSpread> trial_score(const Trial& trial, const std::string& part,
                                         const std::string& name) {
  std::vector<double> values;
  for (const TrialRun& run : trial.runs) {
    const Value* scores = run.scores.find(part);
    const Value* score = scores != nullptr ? scores->find(name) : nullptr;
    if (score == nullptr || score->is_null()) return std::nullopt;
    values.push_back(score->number());
  }
  const auto count = static_cast<double>(values.size());
  MeanAndSpread result;
  for (const double value : values) result.mean += value / count;
  double squares = 0;
  for (const double value : values) squares += (value - result.mean) * (value - result.mean);
  if (count > 1) result.spread = std::sqrt(squares / (count - 1));
  return result;
}

std::string failure_of(const Trial& trial) {
  for (const TrialRun& run : trial.runs) {
    if (!run.failure.empty()) return run.failure;
  }
  return "";
}

std::vector<const Trial*> SweepResults::ranked() const {
  std::vector<std::pair<double, const Trial*>> costs;
  for (const Trial& trial : trials) {
    if (const auto score = trial_score(trial, "valid", spec.select))
      costs.emplace_back(spec.higher_is_better ? -score->mean : score->mean, &trial);
  }
  std::ranges::sort(costs);
  std::vector<const Trial*> order;
  order.reserve(costs.size());
  for (const auto& [cost, trial] : costs) order.push_back(trial);
  return order;
}

std::vector<const Trial*> SweepResults::winners() const {
  const std::vector<const Trial*> order = ranked();
  std::vector<const Trial*> best;
  for (const Trial& trial : trials) {
    const auto is_rival = [&](const Trial* other) { return are_rivals(spec, trial, *other); };
    if (std::ranges::any_of(best, is_rival)) continue;
    if (const auto first = std::ranges::find_if(order, is_rival); first != order.end())
      best.push_back(*first);
  }
  return best;
}

std::string SweepResults::caution() const {
  const auto basis = [](const Trial* trial) { return trial->runs.front().scores.find("basis"); };
  const std::vector<const Trial*> order = ranked();
  for (const Trial* winner : winners()) {
    for (const Trial* other : order) {
      if (!are_rivals(spec, *winner, *other) || basis(winner) == nullptr ||
          *basis(winner) == *basis(other))
        continue;
      return "These trials differ in the tasks that they train, or in their labels' scale, so "
             "their "
             "scores may not compare. Set sweep.select to a score that they share.";
    }
  }
  return "";
}

Value SweepResults::to_value() const {
  const auto names_of = [](const std::vector<const Trial*>& some) {
    Value names = Value::list();
    for (const Trial* trial : some) names.push_back(trial->name);
    return names;
  };
  Value entries = Value::list();
  bool finished = true;
  for (const Trial& trial : trials) {
    entries.push_back(trial_entry(trial, spec.select));
    for (const TrialRun& run : trial.runs)
      finished &= !run.scores.is_null() || !run.failure.empty();
  }
  return Value::map({{"sweep_version", SweepFolder::kVersion},
                     {"finished", finished},
                     {"select", spec.select},
                     {"ranked", names_of(ranked())},
                     {"winners", names_of(winners())},
                     {"trials", entries}});
}

}  // namespace lacuna
