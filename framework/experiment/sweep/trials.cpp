#include <lacuna/core/error.h>
#include <lacuna/core/json.h>
#include <lacuna/core/random.h>
#include <lacuna/core/text.h>
#include <lacuna/core/yaml.h>
#include <lacuna/experiment/sweep/trials.h>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace lacuna {
namespace {

void apply_changes(const Value& changes, Value& config) {
  for (Index i = 0; i < changes.size(); ++i)
    set_at_path(config, changes.keys()[i], changes.items()[i]);
}

void limit_runs(const SweepSpec& spec, double runs) {
  if (runs <= kMostSweepRuns) return;
  throw InputError(fmt::format("{}: this is more than {} runs; try fewer values, or set samples",
                               spec.where, with_commas(kMostSweepRuns)));
}

SweepAxis::Choice choice_of_number(const SweepAxis& axis, const Value& number) {
  return {number, Value::map({{axis.name, number}})};
}

Index choice_count(const SweepAxis& axis) {
  return axis.kind == SweepAxis::Kind::choices ? std::ssize(axis.choices)
                                               : static_cast<Index>(axis.high - axis.low) + 1;
}

SweepAxis::Choice choice_at(const SweepAxis& axis, Index position) {
  if (axis.kind == SweepAxis::Kind::choices) return axis.choices[position];
  return choice_of_number(axis, static_cast<Index>(axis.low) + position);
}

SweepAxis::Choice draw_choice(const SweepAxis& axis, Random random) {
  if (axis.kind == SweepAxis::Kind::choices || axis.kind == SweepAxis::Kind::integers)
    return choice_at(axis, random.below(choice_count(axis), 0));
  const double share = static_cast<double>(random.bits(0) >> 11) * 0x1p-53;
  const double drawn = axis.kind == SweepAxis::Kind::uniform
                           ? std::lerp(axis.low, axis.high, share)
                           : axis.low * std::pow(axis.high / axis.low, share);
  // Four digits can be read in a table and typed again.
  const Value rounded = Value::scalar(fmt::format("{:.4g}", drawn));
  const bool inside = rounded.number() >= axis.low && rounded.number() <= axis.high;
  return choice_of_number(axis, inside ? rounded : Value(drawn));
}

Trial with_choice(Trial trial, const SweepAxis& axis, const SweepAxis::Choice& choice) {
  trial.settings.append(axis.name, choice.label);
  for (Index i = 0; i < choice.changes.size(); ++i) {
    const std::string& path = choice.changes.keys()[i];
    if (trial.changes.find(path) != nullptr) {
      throw InputError(fmt::format("sweep.vary: {} and an earlier entry both set {}; keep one",
                                   quote(axis.name), quote(path)));
    }
    trial.changes.append(path, choice.changes.items()[i]);
  }
  return trial;
}

// The grid; in a random search, the part of it that one draw leaves open.
std::vector<Trial> combinations(const SweepSpec& spec, Index sample) {
  std::vector<Trial> trials{{.settings = Value::map(), .changes = Value::map()}};
  const Random random = Random(spec.seed).fork("search").fork(sample);
  for (const SweepAxis& axis : spec.axes) {
    const bool drawn = spec.samples > 0 && !axis.is_compared;
    const Index count = drawn ? 1 : choice_count(axis);
    limit_runs(spec, static_cast<double>(trials.size()) * static_cast<double>(count));
    std::vector<Trial> longer;
    for (const Trial& trial : trials) {
      for (Index i = 0; i < count; ++i) {
        longer.push_back(with_choice(
            trial, axis, drawn ? draw_choice(axis, random.fork(axis.name)) : choice_at(axis, i)));
      }
    }
    trials = std::move(longer);
  }
  return trials;
}

// A trial's `data.split`, as a map that has a type.
Value split_of(const Value& config) {
  const Value* data = config.find("data");
  const Value* given = data != nullptr ? data->find("split") : nullptr;
  Value split = given != nullptr && given->is_map() ? *given : Value::map();
  if (given != nullptr && given->is_scalar()) split["type"] = *given;
  if (!split["type"].is_scalar()) split["type"] = "random";
  return split;
}

// The split of each fold, by the end of its folder's name.
Value splits_by_fold(const SweepSpec& spec, Value split) {
  const std::string type = split["type"].text();
  Value splits = Value::map();
  if (!spec.fold_names.empty()) {
    if (type != "folds") {
      throw InputError(spec.where +
                       ".folds: a list names the folds of a split of the type folds; " +
                       "for k-fold cross-validation give their number");
    }
    const std::vector<std::string> tested = Options(split).texts("test", {}, "");
    for (const std::string& fold : spec.fold_names) {
      if (std::ranges::count(tested, fold) > 0) {
        throw InputError(fmt::format("{}.folds: {} is in data.split.test, so it cannot validate",
                                     spec.where, quote(fold)));
      }
      split["valid"] = Value::list({fold});
      const bool is_plain = !fold.empty() && fold.size() < 10 &&
                            fold.find_first_not_of("0123456789") == std::string::npos;
      splits.append(is_plain ? "-fold-" + fold : fmt::format("-fold-at-{}", splits.size()), split);
    }
    return splits;
  }
  Index folds = spec.fold_count;
  if (folds == 0 && type == "kfold" && split.find("fold") == nullptr) {
    Options stated(split);
    folds = stated.integer("folds", 5, "", Range::between(2, 10'000));
  }
  if (folds == 0) return Value::map({{"", split}});
  if (type != "random" && type != "group" && type != "kfold") {
    throw InputError(fmt::format(
        "{}.folds: a split of the type {} cannot be cut into k folds; {}", spec.where, quote(type),
        type == "folds" ? "list the folds that take turns to validate" : "use random or group"));
  }
  split.erase("valid");
  split["type"] = "kfold";
  split["folds"] = folds;
  for (Index fold = 0; fold < folds; ++fold) {
    split["fold"] = fold;
    splits.append(fmt::format("-fold-{}", fold), split);
  }
  return splits;
}

void plan_runs(const SweepSpec& spec, const Value& config, Trial& trial) {
  Value split = split_of(trial.config_of({}, config));
  const std::set<std::string> drawn_types{"random", "stratified", "group", "kfold"};
  const bool follows_seed =
      drawn_types.contains(split["type"].text()) && split.find("seed") == nullptr;
  if (spec.resplits && !follows_seed) {
    throw InputError(spec.where + ".resplit: this split is not random, or has a seed of its own");
  }
  if (follows_seed && !spec.resplits) split["seed"] = spec.seed;
  const Value splits = splits_by_fold(spec, split);
  limit_runs(spec, static_cast<double>(std::ssize(spec.seeds) * splits.size()));
  for (const Index seed : spec.seeds) {
    for (Index i = 0; i < splits.size(); ++i) {
      trial.runs.push_back({fmt::format("trials/{}/seed-{}{}", trial.name, seed, splits.keys()[i]),
                            Value::map({{"seed", seed}, {"data.split", splits.items()[i]}})});
    }
  }
}

}  // namespace

Value Trial::config_of(const TrialRun& run, Value config) const {
  config.erase("sweep");
  apply_changes(changes, config);
  apply_changes(run.changes, config);
  return config;
}

std::vector<Trial> plan_trials(const SweepSpec& spec, const Value& config) {
  std::vector<Trial> trials;
  std::set<std::string> seen;
  std::set<std::string> names;
  double runs = 0;
  for (Index sample = 0; sample < std::max<Index>(spec.samples, 1); ++sample) {
    for (Trial& trial : combinations(spec, sample)) {
      const std::string settings = to_json(trial.settings);
      if (!seen.insert(settings).second) continue;
      for (Index attempt = 0; attempt == 0 || !names.insert(trial.name).second; ++attempt)
        trial.name = fmt::format("t{:07x}", Random().fork(settings).bits(attempt) >> 36);
      plan_runs(spec, config, trial);
      limit_runs(spec, runs += static_cast<double>(trial.runs.size()));
      trials.push_back(std::move(trial));
    }
  }
  return trials;
}

}  // namespace lacuna
