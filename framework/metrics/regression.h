#pragma once

#include <lacuna/metrics/metric.h>

#include <span>

namespace lacuna {

Metric rmse(std::span<const float> predictions, std::span<const float> labels);
Metric mae(std::span<const float> predictions, std::span<const float> labels);
/// The share of the labels' variance that is explained. Undefined if they are all equal.
Metric r2(std::span<const float> predictions, std::span<const float> labels);
/// Undefined if either side is constant.
Metric pearson(std::span<const float> predictions, std::span<const float> labels);
/// Pearson's correlation of the ranks. Ties share their mean rank.
Metric spearman(std::span<const float> predictions, std::span<const float> labels);
/// The mean deviance of counts from predicted means, which must be positive.
Metric poisson_deviance(std::span<const float> predictions, std::span<const float> labels);
/// The mean loss of predictions of the given quantile, which lies between 0 and 1.
Metric pinball_loss(std::span<const float> predictions, std::span<const float> labels,
                    double quantile);
/// The share of labels that lie in their interval, ends included.
Metric interval_coverage(std::span<const float> lower, std::span<const float> upper,
                         std::span<const float> labels);

}  // namespace lacuna
