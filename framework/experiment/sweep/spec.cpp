#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/core/yaml.h>
#include <lacuna/experiment/sweep/spec.h>
#include <lacuna/metrics/scores.h>

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace lacuna {
namespace {

constexpr Range kRunCounts = Range::between(1, kMostSweepRuns);

void check_varied_path(const Options& section, const std::string& path) {
  const std::string first = split_key_path(path).front();
  if (first == "seed") section.fail(path, "a seed is not to be chosen; repeat with sweep.seeds");
  if (first == "sweep") section.fail(path, "a sweep cannot vary its own section");
}

void read_variants(Options variants, SweepAxis& axis) {
  for (const std::string& name : variants.keys()) {
    Options variant = variants.section(name, "key paths and their values");
    Value changes = Value::map();
    for (const std::string& path : variant.keys()) {
      check_varied_path(variant, path);
      changes.append(path, variant.raw(path, ""));
    }
    axis.choices.push_back({name, std::move(changes)});
  }
}

void read_range(Options& options, const std::string& kind, SweepAxis& axis) {
  std::vector<double> ends;
  if (kind == "integers") {
    axis.kind = SweepAxis::Kind::integers;
    for (const Index end : options.integers(kind, {}, "", Range::between(-1e15, 1e15)))
      ends.push_back(static_cast<double>(end));
  } else {
    axis.kind = kind == "uniform" ? SweepAxis::Kind::uniform : SweepAxis::Kind::log_uniform;
    ends = options.numbers(kind, {}, "", kind == "uniform" ? Range{} : Range::positive());
  }
  if (ends.size() != 2 || ends[0] > ends[1]) options.fail(kind, "expected [lowest, highest]");
  axis.low = ends[0];
  axis.high = ends[1];
}

SweepAxis read_axis(Options& vary, const std::string& name) {
  const std::vector<std::string> kinds{"uniform", "log_uniform", "integers", "variants"};
  SweepAxis axis{.name = name};
  const Value given = vary.raw(name, "");
  const std::string kind = given.is_map() && given.size() == 1 ? given.keys().front() : "";
  if (kind != "variants") check_varied_path(vary, name);
  if (given.is_list()) {
    for (const Value& item : given.items())
      axis.choices.push_back({item, Value::map({{name, item}})});
  } else if (std::ranges::count(kinds, kind) == 0) {
    vary.fail(name, "expected a list of values, or one key such as {uniform: [0, 0.5]}; " +
                        suggest(kind, kinds));
  } else if (Options options = vary.section(name, ""); kind == "variants") {
    read_variants(options.section(kind, ""), axis);
  } else {
    read_range(options, kind, axis);
  }
  if (axis.kind == SweepAxis::Kind::choices && axis.choices.empty())
    vary.fail(name, "give one or more values to try");
  return axis;
}

void read_search(Options& options, SweepSpec& spec) {
  Options vary = options.section("vary", "key paths, each with a list, a range or variants");
  const std::vector<std::string> names = vary.keys();
  for (const std::string& name : names) spec.axes.push_back(read_axis(vary, name));
  spec.samples =
      options.optional_integer("samples", "random draws; without it, the whole grid", kRunCounts)
          .value_or(0);
  for (const std::string& name :
       options.texts("by", {}, "names in vary, each value of which gets a best trial")) {
    const auto axis = std::ranges::find(spec.axes, name, &SweepAxis::name);
    if (axis == spec.axes.end()) {
      options.fail("by", fmt::format("{} is not in sweep.vary; {}", quote(name),
                                     names.empty() ? "list it there" : suggest(name, names)));
    }
    axis->is_compared = true;
  }
  for (const SweepAxis& axis : spec.axes) {
    if (axis.kind == SweepAxis::Kind::choices || axis.kind == SweepAxis::Kind::integers) continue;
    if (axis.is_compared) vary.fail(axis.name, "sweep.by compares its values, so list them");
    if (spec.samples == 0)
      vary.fail(axis.name, "a range needs a random search; add sweep.samples, or list the values");
  }
}

template <class T>
void require_distinct(const Options& options, const char* key, const std::vector<T>& items) {
  if (items.empty() || std::set(items.begin(), items.end()).size() != items.size())
    options.fail(key, "list one or more, each of them once");
}

void read_repeats(Options& options, SweepSpec& spec) {
  const char* const seeds_help = "how many seeds each trial runs with, or a list of them";
  if (options.raw("seeds", seeds_help).is_list()) {
    spec.seeds = options.integers("seeds", {}, seeds_help, Range::at_least(0));
    require_distinct(options, "seeds", spec.seeds);
  } else {
    const Index count = options.integer("seeds", 1, seeds_help, kRunCounts);
    for (Index i = 0; i < count; ++i) spec.seeds.push_back(spec.seed + i);
  }
  spec.resplits = options.flag("resplit", false, "let each seed draw its own random split");
  const char* const folds_help = "k for k-fold cross-validation, or a list of the split's folds";
  if (options.raw("folds", folds_help).is_list()) {
    spec.fold_names = options.texts("folds", {}, folds_help);
    require_distinct(options, "folds", spec.fold_names);
  } else {
    spec.fold_count =
        options.optional_integer("folds", folds_help, Range::between(2, 10'000)).value_or(0);
  }
}

void read_selection(Options& options, SweepSpec& spec) {
  spec.select = options.text("select", "error",
                             "the validation score: error, loss, METRIC or HEAD_OR_TASK.METRIC");
  const std::string metric = spec.select.substr(spec.select.rfind('.') + 1);
  const std::optional<bool> higher = higher_is_better(metric);
  if (!higher) {
    options.fail("select", fmt::format("{} is no metric with a better end; give error, loss, or "
                                       "one such as roc_auc or HEAD.rmse",
                                       quote(metric)));
  }
  spec.higher_is_better = *higher;
  const std::string keep =
      options.choice("keep", {"best", "all", "none"}, "which trials keep their models");
  if (keep != "best") spec.keep = keep == "all" ? KeptModels::all : KeptModels::none;
}

}  // namespace

SweepSpec read_sweep(Options& root, Index seed) {
  Options options = root.section("sweep", "the settings that lacuna sweep compares");
  SweepSpec spec{.seed = seed, .where = options.where()};
  read_search(options, spec);
  read_repeats(options, spec);
  read_selection(options, spec);
  spec.writes_reports = options.flag("reports", false, "write each run's diagnostics and report");
  options.finish();
  return spec;
}

}  // namespace lacuna
