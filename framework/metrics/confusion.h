#pragma once

#include <lacuna/core/index.h>
#include <lacuna/metrics/metric.h>

#include <vector>

namespace lacuna {

/// The diagonal and margins of a confusion matrix, which is all that its scores need.
class Confusion {
 public:
  explicit Confusion(Index classes) : classes_(classes) {}

  void add(Index predicted, Index label);

  Metric accuracy() const;
  /// Undefined for a class that is neither labelled nor predicted.
  Metric f1(Index label) const;
  Metric macro_f1() const;
  Metric mcc() const;

 private:
  struct Counts {
    double labelled = 0;
    double predicted = 0;
    double correct = 0;
  };
  std::vector<Counts> classes_;
  double total_ = 0;
  double correct_ = 0;
};

}  // namespace lacuna
