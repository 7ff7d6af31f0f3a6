#pragma once

#include <lacuna/data/label_places.h>
#include <lacuna/model/architecture.h>

namespace lacuna {

/// Throws InputError for a label that its head or loss cannot take, naming its place in the user's
/// files if `places` is given, and otherwise its row and task.
void check_labels(std::span<const HeadSpec> heads, const Schema& schema, const Dataset& dataset,
                  const LabelPlaces* places = nullptr);

}  // namespace lacuna
