#pragma once

#include <lacuna/experiment/catalog.h>
#include <lacuna/experiment/defaults.h>
#include <lacuna/train/checkpoint.h>

namespace lacuna {

/// The sections of a config whose defaults follow the data: trunk, optimizer, training and metrics.
struct Plan {
  std::shared_ptr<const Trunk> trunk;
  Value trunk_config;
  Recipe recipe;
  CheckpointSettings checkpoints;
};

Plan read_plan(Options& root, const Catalog& catalog, const DataProfile& data);

/// Reads the section `metrics` alone.
MeanFilter read_means(Options& root);

}  // namespace lacuna
