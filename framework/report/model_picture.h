#pragma once

#include <lacuna/graph/diagram.h>
#include <lacuna/model/model.h>

#include <string>

namespace lacuna {

/// One training step of a model, without the nodes that only prediction reads. Here
/// `options.labelled` names heads. Throws InputError for a name that no head has.
Diagram training_diagram(const Model& model, DiagramOptions options = {});

/// The way from a model's features to its heads, as an SVG element for the report's style sheet.
std::string model_svg(const Model& model);

}  // namespace lacuna
