#include <lacuna/metrics/confusion.h>

#include <cmath>

namespace lacuna {

void Confusion::add(Index predicted, Index label) {
  ++total_;
  ++classes_[label].labelled;
  ++classes_[predicted].predicted;
  if (predicted != label) return;
  ++correct_;
  ++classes_[label].correct;
}

Metric Confusion::accuracy() const { return Metric::of(correct_ / total_); }

Metric Confusion::f1(Index label) const {
  const Counts& counts = classes_[label];
  const double mentions = counts.labelled + counts.predicted;
  if (mentions == 0) return Metric::undefined("no positive label or prediction");
  return Metric::of(2 * counts.correct / mentions);
}

Metric Confusion::macro_f1() const {
  double sum = 0;
  double covered = 0;
  for (Index label = 0; label < std::ssize(classes_); ++label) {
    if (const std::optional<double> score = f1(label).value) {
      sum += *score;
      ++covered;
    }
  }
  return Metric::of(sum / covered);
}

Metric Confusion::mcc() const {
  double covariance = correct_ * total_;
  double label_variance = 0;
  double prediction_variance = 0;
  for (const Counts& counts : classes_) {
    covariance -= counts.labelled * counts.predicted;
    label_variance += counts.labelled * (total_ - counts.labelled);
    prediction_variance += counts.predicted * (total_ - counts.predicted);
  }
  if (label_variance == 0) return Metric::undefined("only one class");
  if (prediction_variance == 0) return Metric::of(0);
  return Metric::of(covariance / std::sqrt(label_variance * prediction_variance));
}

}  // namespace lacuna
