#pragma once

#include <lacuna/data/loader.h>
#include <lacuna/experiment/catalog.h>
#include <lacuna/experiment/transfer.h>
#include <lacuna/train/checkpoint.h>

namespace lacuna {

/// A config, checked and made ready to train: its data loaded, its defaults chosen, and its
/// plug-ins made.
struct Experiment {
  /// Throws InputError for any fault in the config or the data; for a wrong key, before any file
  /// is read.
  static Experiment load(const Value& config, const Catalog& catalog, Executor& executor,
                         const LoadSettings& settings = {});

  /// Checks a config as far as that goes without reading its data.
  static void check(const Value& config, const Catalog& catalog);

  /// The model with its initial weights, which under transfer are the saved model's.
  Model make_model() const;

  Value config;  ///< With every default filled in and every path absolute, so that it runs again.
  std::uint64_t seed = 0;
  LoadedData data;
  Architecture architecture;
  Recipe recipe;  ///< Its schedule and balancer have state, so it serves one Trainer.
  CheckpointSettings checkpoints;
  std::optional<Transfer> transfer;
};

}  // namespace lacuna
