#pragma once

#include <lacuna/core/matrix.h>
#include <lacuna/metrics/metric.h>

#include <span>
#include <vector>

namespace lacuna {

/// @name Binary tasks
/// Labels are 0 or 1. The predicted class is 1 where the probability is above one half.
/// @{

/// Ties count half. Only the order matters, so logits serve too. Needs both classes.
Metric roc_auc(std::span<const float> probabilities, std::span<const float> labels);
/// The precision at each threshold, weighted by the recall it adds. Needs both classes.
Metric average_precision(std::span<const float> probabilities, std::span<const float> labels);
/// In nats. Probabilities are kept float32's epsilon away from 0 and 1.
Metric log_loss(std::span<const float> probabilities, std::span<const float> labels);
Metric accuracy(std::span<const float> probabilities, std::span<const float> labels);
/// Of the positive class.
Metric f1(std::span<const float> probabilities, std::span<const float> labels);
/// Matthews' correlation, which is 0 if one class is always predicted. Needs both classes.
Metric mcc(std::span<const float> probabilities, std::span<const float> labels);
/// The gap between probability and frequency in bins of equal width, weighted by their labels.
Metric calibration_error(std::span<const float> probabilities, std::span<const float> labels,
                         Index bins = 10);

/// @}
/// @name Multiclass tasks
/// `probabilities` has a row for each label and a column for each class. Labels are class indices,
/// and one out of range throws Error. The predicted class is the first of the likeliest.
/// @{

/// The mean, over the classes among the labels, of that class against the rest.
Metric roc_auc(ConstMatrixView probabilities, std::span<const float> labels);
Metric log_loss(ConstMatrixView probabilities, std::span<const float> labels);
Metric accuracy(ConstMatrixView probabilities, std::span<const float> labels);
/// The mean over the classes that are labelled or predicted.
Metric f1(ConstMatrixView probabilities, std::span<const float> labels);
Metric mcc(ConstMatrixView probabilities, std::span<const float> labels);
/// Of the predicted class's probability.
Metric calibration_error(ConstMatrixView probabilities, std::span<const float> labels,
                         Index bins = 10);

/// @}

struct RocPoint {
  double false_positive_rate = 0;
  double true_positive_rate = 0;
};

/// From (0, 0) to (1, 1), with a point for each distinct probability, thinned evenly to at most
/// `most_points` (or 2). Empty where `roc_auc` is undefined.
std::vector<RocPoint> roc_curve(std::span<const float> probabilities, std::span<const float> labels,
                                Index most_points = 200);

struct CalibrationPoint {
  double probability = 0;  ///< The mean prediction in the bin.
  double frequency = 0;    ///< The share of its labels that are 1.
  Index labels = 0;
};

/// A point for each bin that has labels. Bins are of equal width, and include their upper edge.
std::vector<CalibrationPoint> calibration_curve(std::span<const float> probabilities,
                                                std::span<const float> labels, Index bins = 10);

}  // namespace lacuna
