#pragma once

#include <lacuna/model/head.h>

#include <vector>

namespace lacuna {

/// Each class's share of the labels, as if every class had half a label more, so that none is 0.
std::vector<double> class_priors(const TaskLabels& labels, Index classes);

/// Writes the index of the likeliest class into the first column, from the probabilities after it.
void choose_classes(MatrixView predictions);

/// Log loss, accuracy and the like, from a row of class probabilities for each label.
Assessment assess_classes(ConstMatrixView probabilities, const TaskLabels& labels,
                          std::span<const double> priors);

/// The log loss of always predicting `priors`.
Metric prior_log_loss(const TaskLabels& labels, std::span<const double> priors);

/// The logarithm of a probability that may have been rounded to 0.
float finite_log(double probability);

}  // namespace lacuna
