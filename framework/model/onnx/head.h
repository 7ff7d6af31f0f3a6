#pragma once

#include <lacuna/graph/onnx/builder.h>
#include <lacuna/model/label_scale.h>

#include <vector>

namespace lacuna {

/// Tasks of one head that have the same numbers of outputs, classes and columns.
using AlikeTasks = std::vector<const Task*>;

/// A Head that also inherits this can be exported.
class OnnxHead {
 public:
  virtual ~OnnxHead() = default;
  /// `Head::predict` for many tasks at once, from [batch, tasks, outputs] to
  /// [batch, tasks, columns].
  virtual OnnxTensor to_onnx(OnnxBuilder& onnx, const AlikeTasks& tasks,
                             const OnnxTensor& outputs) const = 0;
};

/// `choose_classes`: the index of the likeliest class, then the probabilities.
OnnxTensor onnx_classes(OnnxBuilder& onnx, const AlikeTasks& tasks,
                        const OnnxTensor& probabilities);

/// `LabelScale::to_label` of every output.
OnnxTensor onnx_labels(OnnxBuilder& onnx, const AlikeTasks& tasks, const LabelScale& scale,
                       const OnnxTensor& outputs);

/// `LabelScale::label_deviation`, from the two outputs that `Normal::from_outputs` reads.
OnnxTensor onnx_label_deviations(OnnxBuilder& onnx, const AlikeTasks& tasks,
                                 const LabelScale& scale, const OnnxTensor& means,
                                 const OnnxTensor& raw_deviations);

}  // namespace lacuna
