#include <lacuna/core/error.h>
#include <lacuna/metrics/classification.h>
#include <lacuna/metrics/confusion.h>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lacuna {
namespace {

std::optional<Metric> unscorable_classes(ConstMatrixView probabilities,
                                         std::span<const float> labels) {
  if (probabilities.rows != std::ssize(labels)) {
    throw Error(fmt::format("cannot score {} predictions against {} labels", probabilities.rows,
                            labels.size()));
  }
  if (labels.empty()) return Metric::undefined("no labels");
  for (Index r = 0; r < probabilities.rows; ++r) {
    const float label = labels[r];
    if (label < 0 || label >= static_cast<float>(probabilities.cols) ||
        label != std::floor(label)) {
      throw Error(
          fmt::format("{} is not the index of one of {} classes", label, probabilities.cols));
    }
    const float* row = probabilities.row(r);
    if (!std::all_of(row, row + probabilities.cols, [](float p) { return std::isfinite(p); })) {
      return Metric::undefined("a prediction is not finite");
    }
  }
  return std::nullopt;
}

Index likeliest_class(ConstMatrixView probabilities, Index r) {
  const float* row = probabilities.row(r);
  return std::max_element(row, row + probabilities.cols) - row;
}

Confusion multiclass_confusion(ConstMatrixView probabilities, std::span<const float> labels) {
  Confusion confusion(probabilities.cols);
  for (Index r = 0; r < probabilities.rows; ++r) {
    confusion.add(likeliest_class(probabilities, r), static_cast<Index>(labels[r]));
  }
  return confusion;
}

/// Multiclass labels as binary ones: is row `r` of the class `class_of(r)`?
struct OneAgainstRest {
  template <class ClassOf>
  OneAgainstRest(ConstMatrixView all, std::span<const float> classes, ClassOf class_of)
      : probabilities(all.rows), labels(all.rows) {
    for (Index r = 0; r < all.rows; ++r) {
      const Index chosen = class_of(r);
      probabilities[r] = all(r, chosen);
      labels[r] = static_cast<Index>(classes[r]) == chosen ? 1 : 0;
    }
  }
  std::vector<float> probabilities;
  std::vector<float> labels;
};

}  // namespace

Metric roc_auc(ConstMatrixView probabilities, std::span<const float> labels) {
  if (auto undefined = unscorable_classes(probabilities, labels)) return *undefined;
  double sum = 0;
  double covered = 0;
  for (Index c = 0; c < probabilities.cols; ++c) {
    const OneAgainstRest binary(probabilities, labels, [c](Index) { return c; });
    if (const std::optional<double> area = roc_auc(binary.probabilities, binary.labels).value) {
      sum += *area;
      ++covered;
    }
  }
  return covered == 0 ? Metric::undefined("only one class") : Metric::of(sum / covered);
}

Metric log_loss(ConstMatrixView probabilities, std::span<const float> labels) {
  if (auto undefined = unscorable_classes(probabilities, labels)) return *undefined;
  const OneAgainstRest binary(probabilities, labels,
                              [&](Index r) { return static_cast<Index>(labels[r]); });
  return log_loss(binary.probabilities, binary.labels);
}

Metric accuracy(ConstMatrixView probabilities, std::span<const float> labels) {
  if (auto undefined = unscorable_classes(probabilities, labels)) return *undefined;
  return multiclass_confusion(probabilities, labels).accuracy();
}

Metric f1(ConstMatrixView probabilities, std::span<const float> labels) {
  if (auto undefined = unscorable_classes(probabilities, labels)) return *undefined;
  return multiclass_confusion(probabilities, labels).macro_f1();
}

Metric mcc(ConstMatrixView probabilities, std::span<const float> labels) {
  if (auto undefined = unscorable_classes(probabilities, labels)) return *undefined;
  return multiclass_confusion(probabilities, labels).mcc();
}

Metric calibration_error(ConstMatrixView probabilities, std::span<const float> labels, Index bins) {
  if (auto undefined = unscorable_classes(probabilities, labels)) return *undefined;
  const OneAgainstRest binary(probabilities, labels,
                              [&](Index r) { return likeliest_class(probabilities, r); });
  return calibration_error(binary.probabilities, binary.labels, bins);
}

}  // namespace lacuna
