#pragma once

#include <lacuna/graph/graph.h>
#include <lacuna/graph/onnx/builder.h>
#include <lacuna/graph/ops/activation.h>

#include <optional>
#include <unordered_map>

namespace lacuna {

/// What stands for one input of a Graph. It has `values` or `categories`.
struct OnnxFeatures {
  std::optional<OnnxTensor> values;      ///< float32 [batch, cols]
  std::optional<OnnxTensor> categories;  ///< int64 [batch, n]: which n columns are 1.
  std::optional<OnnxTensor> lengths;     ///< int64 [batch]: the real steps of a sequence.
};

/// Writes a Graph's nodes as ONNX, as they are in prediction: each once, and only if it is needed.
class OnnxTranslation {
 public:
  /// Both must outlive this. `owner` names the graph in a refusal, as in "the trunk 'mlp'".
  OnnxTranslation(const Graph& graph, OnnxBuilder& onnx, std::string owner)
      : graph_(&graph), onnx_(&onnx), owner_(std::move(owner)) {}

  void bind(int input, OnnxFeatures features) { features_[input] = std::move(features); }
  /// A node's value as a dense matrix. Throws InputError if it needs an op that has no ONNX form.
  OnnxTensor value(int node);

 private:
  friend class OnnxContext;
  OnnxTensor translate(int node);
  [[noreturn]] void refuse(int node) const;

  const Graph* graph_;
  OnnxBuilder* onnx_;
  std::string owner_;
  std::unordered_map<int, OnnxFeatures> features_;
  std::unordered_map<int, OnnxTensor> values_;
};

/// What an op can read while it writes itself as ONNX.
class OnnxContext {
 public:
  OnnxContext(OnnxTranslation& translation, int node) : translation_(&translation), node_(node) {}

  OnnxBuilder& onnx() const { return *translation_->onnx_; }
  int input_count() const;
  /// Input i as a dense matrix.
  OnnxTensor input(int i) const;
  /// What was bound to input i, which is nothing unless it is an input of the graph.
  OnnxFeatures features(int i) const;
  /// The values of input i, for an op that rearranges them. Refuses unless it is a parameter.
  ConstMatrixView weights(int i) const;
  /// Whole rows of `weights(i)`, or all of them, as a constant with these dimensions; with
  /// none, as a vector.
  OnnxTensor weights(int i, ConstMatrixView rows, const OnnxBuilder::Dims& dims) const;
  OnnxTensor weights(int i, const OnnxBuilder::Dims& dims) const {
    return weights(i, weights(i), dims);
  }
  /// Throws the InputError which says that this op has no ONNX form.
  [[noreturn]] void refuse() const { translation_->refuse(node_); }

 private:
  int input_id(int i) const;

  OnnxTranslation* translation_;
  int node_;
};

/// An Op that also inherits this can be exported, and so can any trunk made of such ops.
class OnnxOp {
 public:
  virtual ~OnnxOp() = default;
  /// Adds the nodes that give what `forward` gives outside training, as a float32 matrix.
  virtual OnnxTensor to_onnx(const OnnxContext& context) const = 0;
};

OnnxTensor onnx_activation(OnnxBuilder& onnx, const OnnxTensor& x, Activation activation);

}  // namespace lacuna
