#pragma once

#include <lacuna/model/model.h>

#include <string>
#include <vector>

namespace lacuna {

struct OnnxOptions {
  /// Numeric groups are fed as float64, for columns whose differences float32 would lose.
  bool float64 = false;
};

struct OnnxFile {
  std::string bytes;
  std::vector<std::string> warnings;
};

/// The model from its features to its predictions, as docs/onnx.md describes. Throws InputError,
/// naming the plug-in, if a trunk or head has no ONNX form, or if the file would reach 2 GiB.
OnnxFile export_onnx(const Model& model, const OnnxOptions& options = {});

}  // namespace lacuna
