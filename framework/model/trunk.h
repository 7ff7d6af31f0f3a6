#pragma once

#include <lacuna/data/schema.h>
#include <lacuna/graph/graph.h>

#include <vector>

namespace lacuna {

/// The shared part of a model, between its features and its heads.
class Trunk {
 public:
  virtual ~Trunk() = default;

  /// Adds the trunk to the graph of `features`, which has a dense or sparse node for each of the
  /// schema's groups. Returns a dense node for each of the schema's heads to read; they may all be
  /// the same. Parameters' names should start with "trunk.".
  virtual std::vector<Node> build(const std::vector<Node>& features,
                                  const Schema& schema) const = 0;
};

}  // namespace lacuna
