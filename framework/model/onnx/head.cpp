#include <lacuna/model/onnx/head.h>

#include <limits>

namespace lacuna {
namespace {

constexpr float kLargestOnnxFloat = std::numeric_limits<float>::max();

// Under a logarithm, the exported nodes work on the natural one.
double natural_factor(const LabelScale& scale) {
  return scale.log_of_base() == 0 ? 1 : scale.log_of_base();
}

// A constant of [tasks, 1].
template <class Formula>
OnnxTensor by_task(OnnxBuilder& onnx, const AlikeTasks& tasks, Formula formula) {
  std::vector<float> values;
  for (const Task* task : tasks) values.push_back(static_cast<float>(formula(*task)));
  return onnx.floats(values, {std::ssize(tasks), 1});
}

OnnxTensor times_spread(OnnxBuilder& onnx, const AlikeTasks& tasks, const LabelScale& scale,
                        const OnnxTensor& x) {
  const auto spread = [&](const Task& task) {
    return LabelScale::spread(task) * natural_factor(scale);
  };
  return onnx.op("Mul", {x, by_task(onnx, tasks, spread)});
}

OnnxTensor unstandardized(OnnxBuilder& onnx, const AlikeTasks& tasks, const LabelScale& scale,
                          const OnnxTensor& outputs) {
  const auto centre = [&](const Task& task) {
    return LabelScale::unstandardize(task, 0.0) * natural_factor(scale);
  };
  return onnx.op("Add", {times_spread(onnx, tasks, scale, outputs), by_task(onnx, tasks, centre)});
}

}  // namespace

OnnxTensor onnx_classes(OnnxBuilder& onnx, const AlikeTasks& tasks,
                        const OnnxTensor& probabilities) {
  OnnxTensor likeliest =
      onnx.cast(onnx.op("ArgMax", {probabilities}, {{"axis", -1}}), OnnxType::float32);
  if (tasks.front()->classes.empty()) return likeliest;
  return onnx.concat({likeliest, probabilities});
}

OnnxTensor onnx_labels(OnnxBuilder& onnx, const AlikeTasks& tasks, const LabelScale& scale,
                       const OnnxTensor& outputs) {
  OnnxTensor values = unstandardized(onnx, tasks, scale, outputs);
  if (scale.log_of_base() != 0) {
    values =
        onnx.op("Sub", {onnx.op("Exp", {values}), onnx.scalar(static_cast<float>(scale.offset()))});
  }
  return onnx.clip(values, kLargestOnnxFloat);
}

OnnxTensor onnx_label_deviations(OnnxBuilder& onnx, const AlikeTasks& tasks,
                                 const LabelScale& scale, const OnnxTensor& means,
                                 const OnnxTensor& raw_deviations) {
  const OnnxTensor least = onnx.scalar(static_cast<float>(Normal::kLeastDeviation));
  const OnnxTensor deviation = times_spread(
      onnx, tasks, scale, onnx.op("Add", {onnx.op("Softplus", {raw_deviations}), least}));
  if (scale.log_of_base() == 0) return onnx.clip(deviation, kLargestOnnxFloat);

  // ONNX has no expm1, but 1 − exp(−v) is 2t / (1 + t) for t = tanh(v / 2), which cancels nothing.
  const OnnxTensor variance = onnx.op("Mul", {deviation, deviation});
  const OnnxTensor t = onnx.op("Tanh", {onnx.op("Mul", {variance, onnx.scalar(0.5F)})});
  const OnnxTensor share =
      onnx.op("Div", {onnx.op("Add", {t, t}), onnx.op("Add", {t, onnx.scalar(1)})});
  const OnnxTensor size =
      onnx.op("Exp", {onnx.op("Add", {unstandardized(onnx, tasks, scale, means), variance})});
  return onnx.clip(onnx.op("Mul", {size, onnx.op("Sqrt", {share})}), kLargestOnnxFloat);
}

}  // namespace lacuna
