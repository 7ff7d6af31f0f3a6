#include <lacuna/experiment/experiment.h>
#include <lacuna/experiment/plan.h>
#include <lacuna/experiment/sweep/spec.h>
#include <lacuna/model/label_check.h>

#include <fmt/core.h>

namespace lacuna {
namespace {

constexpr Index kConfigVersion = 1;

// The parts of a config that do not depend on its data.
struct CheckedConfig {
  Options root;
  std::uint64_t seed = 0;
  std::vector<HeadSpec> heads;
  DataSpec data;
  std::optional<Transfer> transfer;

  CheckedConfig(const Value& config, const Catalog& catalog) : root(config) {
    const Index version =
        root.integer("version", kConfigVersion, "of the config's format", Range::at_least(1));
    if (version > kConfigVersion) {
      root.fail("version",
                fmt::format("this build reads version {}; upgrade Lacuna", kConfigVersion));
    }
    seed = root.integer("seed", 0, "decides the split, the initial weights, the order and dropout",
                        Range::at_least(0));
    root.raw("data", "");  // so that these come before the heads in the resolved config
    root.raw("features", "");
    Options sections = root.section("heads", "named groups of tasks");
    if (sections.keys().empty()) {
      root.fail_missing(
          "heads", "name the targets, as in heads: {outcome: {type: binary, columns: [Sick]}}");
    }
    std::vector<HeadRequest> requests;
    for (const std::string& name : sections.keys()) {
      const Options options = sections.section(name, "a head", "type");
      const HeadSpec& head = heads.emplace_back(read_head(name, options, catalog));
      requests.push_back({name, options, head.head->label_kind(), head.loss->accepts_censoring()});
    }
    data = read_data_spec(root, requests);
    read_sweep(root, static_cast<Index>(seed));
    root.record("sweep", {});  // checked, but no part of a single run
    transfer = Transfer::read(root, catalog);
    if (transfer) transfer->inherit_trunk(root.plugin("trunk", "", ""));
  }
};

}  // namespace

void Experiment::check(const Value& config, const Catalog& catalog) {
  const auto check_for = [&](const DataProfile& data) {
    CheckedConfig checked(config, catalog);
    read_plan(checked.root, catalog, data);
    checked.root.finish();
  };
  try {
    check_for({});
  } catch (const InputError& fault) {
    // A trunk without a type has other keys if the data turns out to be a sequence.
    try {
      check_for({.has_sequence = true});
    } catch (const InputError&) {
      throw fault;
    }
  }
}

Experiment Experiment::load(const Value& config, const Catalog& catalog, Executor& executor,
                            const LoadSettings& settings) {
  check(config, catalog);  // the defaults wait for the data, but a misspelt key should not
  CheckedConfig checked(config, catalog);
  LoadSettings loading = settings;
  if (checked.transfer && loading.pretrained == nullptr)
    loading.pretrained = &checked.transfer->saved->schema();
  LoadedData data = load_data(checked.data, checked.seed, executor, loading);
  check_labels(checked.heads, data.schema, data.dataset, &data.places);
  Plan plan = read_plan(checked.root, catalog, DataProfile::of(data));
  if (checked.transfer) plan.recipe.training.thaw_after = checked.transfer->thaw_after;
  checked.root.finish();
  return {checked.root.resolved(),
          checked.seed,
          std::move(data),
          {plan.trunk, plan.trunk_config, checked.heads},
          std::move(plan.recipe),
          plan.checkpoints,
          std::move(checked.transfer)};
}

Model Experiment::make_model() const {
  Model model(architecture, data.schema, data.dataset, data.split.train, seed);
  if (transfer) transfer->apply(model);
  return model;
}

}  // namespace lacuna
