#pragma once

#include <lacuna/model/model.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace lacuna {

/// The `transfer` section of a config: a saved model to start from.
struct Transfer {
  /// Loads the model. Nothing if the config has no such section.
  static std::optional<Transfer> read(Options& root, const ModelCatalog& catalog);

  /// Gives the section `trunk` the saved trunk's keys. Throws InputError if it states another
  /// value for any but a dropout.
  void inherit_trunk(Options trunk) const;

  /// What becomes of the tasks of a new model.
  struct Outcome {
    std::string summary;
    std::vector<std::string> warnings;
  };
  Outcome describe(const Architecture& architecture, const Schema& schema) const;

  /// Copies the trunk and the matching tasks into a new model, and freezes what is to be frozen.
  void apply(Model& model) const;

  /// A hash of the saved weights, by which a resumed run knows its starting point.
  std::string fingerprint() const;

  std::string path;  ///< Of the model file.
  std::shared_ptr<const Model> saved;
  bool freezes = false;
  Index thaw_after = 0;  ///< Epochs; 0 is never.
};

}  // namespace lacuna
