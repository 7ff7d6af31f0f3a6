#pragma once

#include <lacuna/graph/onnx/translation.h>
#include <lacuna/model/onnx/export.h>

namespace lacuna {

/// The inputs of an exported model, and the nodes that encode them as the data layer would.
class OnnxInputs {
 public:
  OnnxInputs(OnnxBuilder& onnx, const OnnxOptions& options) : onnx_(&onnx), options_(options) {}

  OnnxFeatures add(const FeatureSchema& group);

  /// For the metadata: an entry for each input, which says how to fill it.
  const Value& description() const { return description_; }
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  OnnxTensor declare(const FeatureSchema& group, OnnxType type, const OnnxBuilder::Dims& dims);
  OnnxTensor add_numbers(const FeatureSchema& group);
  OnnxTensor add_categories(const FeatureSchema& group);
  OnnxFeatures add_sequence(const FeatureSchema& group);

  OnnxBuilder* onnx_;
  OnnxOptions options_;
  Value description_ = Value::list();
  std::vector<std::string> warnings_;
};

}  // namespace lacuna
