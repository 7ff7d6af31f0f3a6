#pragma once

#include <lacuna/core/registry.h>
#include <lacuna/graph/ops/activation.h>
#include <lacuna/model/head.h>
#include <lacuna/model/loss.h>
#include <lacuna/model/trunk.h>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace lacuna {

/// The plug-ins that a model is made of.
struct ModelCatalog {
  Registry<Trunk> trunks{"trunk"};
  Registry<Head> heads{"head"};
  Registry<Loss> losses{"loss"};
};

/// What a config says about one head, apart from where its labels are.
struct HeadSpec {
  std::string name;
  std::shared_ptr<const Head> head;
  std::shared_ptr<const Loss> loss;
  std::vector<Index> hidden;  ///< The widths of each task's private tower.
  Nonlinearity tower_nonlinearity;
  double lr_scale = 1;
  std::optional<double> weight_decay;
  Value config;  ///< The keys that make this again.

  /// Whether the two heads' outputs mean the same, however each is trained.
  bool predicts_like(const HeadSpec& other) const;
};

/// Reads these keys before any others of the head's section.
HeadSpec read_head(std::string name, Options options, const ModelCatalog& catalog);

/// A model's structure, whatever the data.
struct Architecture {
  std::shared_ptr<const Trunk> trunk;
  Value trunk_config;
  std::vector<HeadSpec> heads;

  /// `{trunk: {...}, heads: {NAME: {...}}}`, with every default filled in.
  Value to_value() const;
  static Architecture from_value(const Value& value, const ModelCatalog& catalog);
};

}  // namespace lacuna
