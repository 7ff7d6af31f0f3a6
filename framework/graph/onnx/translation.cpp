#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/graph/onnx/translation.h>

#include <fmt/core.h>

#include <numbers>

namespace lacuna {
namespace {

OnnxTensor onnx_one_hot(OnnxBuilder& onnx, const OnnxTensor& categories, Index cols) {
  const OnnxTensor batch = onnx.op("Shape", {categories}, {{"end", 1}});
  const OnnxTensor zeros =
      onnx.op("ConstantOfShape", {onnx.concat({batch, onnx.integers({cols})})});
  const OnnxTensor ones = onnx.op("Expand", {onnx.scalar(1), onnx.op("Shape", {categories})});
  return onnx.op("ScatterElements", {zeros, categories, ones}, {{"axis", 1}});
}

OnnxTensor onnx_matrix(OnnxBuilder& onnx, ConstMatrixView values, const OnnxBuilder::Dims& dims,
                       std::string_view name) {
  return onnx.floats(std::span(values.data, values.size()), dims, name);
}

}  // namespace

OnnxTensor OnnxTranslation::value(int node) {
  if (!values_.contains(node)) values_.emplace(node, translate(node));
  return values_.at(node);
}

OnnxTensor OnnxTranslation::translate(int node) {
  const Graph::Definition& definition = graph_->definition(node);
  const OnnxBuilder::Dims dims{definition.shape.rows, definition.shape.cols};
  if (const auto* op = dynamic_cast<const OnnxOp*>(definition.op.get())) {
    return op->to_onnx({*this, node});
  }
  if (definition.kind == Node::Kind::parameter) {
    return onnx_matrix(*onnx_, definition.parameter->values(), dims, definition.name);
  }
  if (definition.kind == Node::Kind::constant) {
    return onnx_matrix(*onnx_, definition.constant, dims, "constant");
  }
  const OnnxFeatures& features = features_[node];
  if (features.values) return *features.values;
  if (features.categories) return onnx_one_hot(*onnx_, *features.categories, dims[1]);
  refuse(node);
}

void OnnxTranslation::refuse(int node) const {
  const Graph::Definition& definition = graph_->definition(node);
  throw InputError(fmt::format(
      "{} cannot be exported, because its {} has no ONNX form; see docs/onnx.md to give it one",
      owner_,
      definition.op ? "op " + quote(definition.op->describe())
                    : "input " + quote(definition.name)));
}

int OnnxContext::input_count() const {
  return static_cast<int>(translation_->graph_->definition(node_).inputs.size());
}

int OnnxContext::input_id(int i) const {
  return translation_->graph_->definition(node_).inputs.at(i);
}

OnnxTensor OnnxContext::input(int i) const { return translation_->value(input_id(i)); }

OnnxFeatures OnnxContext::features(int i) const { return translation_->features_[input_id(i)]; }

ConstMatrixView OnnxContext::weights(int i) const {
  const Graph::Definition& definition = translation_->graph_->definition(input_id(i));
  if (!definition.parameter) refuse();
  return definition.parameter->values();
}

OnnxTensor OnnxContext::weights(int i, ConstMatrixView rows, const OnnxBuilder::Dims& dims) const {
  return onnx_matrix(onnx(), rows, dims, translation_->graph_->definition(input_id(i)).name);
}

OnnxTensor onnx_activation(OnnxBuilder& onnx, const OnnxTensor& x, Activation activation) {
  switch (activation) {
    case Activation::relu:
      return onnx.op("Relu", {x});
    case Activation::gelu: {
      const OnnxTensor erf =
          onnx.op("Erf", {onnx.op("Div", {x, onnx.scalar(std::numbers::sqrt2_v<float>)})});
      const OnnxTensor doubled = onnx.op("Mul", {x, onnx.op("Add", {erf, onnx.scalar(1)})});
      return onnx.op("Mul", {doubled, onnx.scalar(0.5F)});
    }
    case Activation::silu:
      return onnx.op("Mul", {x, onnx.op("Sigmoid", {x})});
    case Activation::tanh:
      return onnx.op("Tanh", {x});
    case Activation::sigmoid:
      return onnx.op("Sigmoid", {x});
    case Activation::identity:
      break;
  }
  return x;
}

}  // namespace lacuna
