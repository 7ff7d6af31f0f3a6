#pragma once

#include <lacuna/model/model.h>

#include <vector>

namespace lacuna {

/// A stretch of a weight's rows or columns that multiplies the pixels of an image.
struct ImageWeights {
  const FeatureSchema* group = nullptr;
  const Parameter* parameter = nullptr;
  bool along_rows = true;  ///< As in a trunk. A head that reads the image has a column a pixel.
  Index first = 0;
};

/// The weights that read feature groups with a declared shape.
std::vector<ImageWeights> find_image_weights(const Model& model);

}  // namespace lacuna
