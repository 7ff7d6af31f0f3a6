#pragma once

#include <lacuna/train/archive.h>

#include <algorithm>
#include <span>
#include <string>
#include <vector>

namespace lacuna {

/// Sums of several series over consecutive steps, in a fixed number of bins. When the bins are
/// full, neighbours merge, so it needs no knowledge of how long the run will be.
class Timeline {
 public:
  explicit Timeline(Index series) : series_(series), sums_(kBins * series) {}

  /// Starts the next step, and returns the sums to which it should add.
  std::span<double> next_step() {
    if (steps_ == kBins * bin_steps_) merge_neighbours();
    return std::span(sums_).subspan(steps_++ / bin_steps_ * series_, series_);
  }

  Index bins() const { return ceil_div(steps_, bin_steps_); }
  /// The steps up to the end of a bin.
  Index end_of(Index bin) const { return std::min(steps_, (bin + 1) * bin_steps_); }
  /// The mean of a series over a bin's steps.
  double mean(Index bin, Index series) const {
    return sums_[bin * series_ + series] / static_cast<double>(end_of(bin) - bin * bin_steps_);
  }

  void archive(Archive& archive, const std::string& name) {
    archive.number(name + "/steps", steps_);
    archive.array(name + "/sums", sums_);
    while (steps_ > kBins * bin_steps_) bin_steps_ *= 2;
  }

 private:
  static constexpr Index kBins = 160;

  void merge_neighbours() {
    for (Index i = 0; i < kBins / 2 * series_; ++i) {
      const Index source = i + i / series_ * series_;
      sums_[i] = sums_[source] + sums_[source + series_];
    }
    std::fill(sums_.begin() + kBins / 2 * series_, sums_.end(), 0);
    bin_steps_ *= 2;
  }

  Index series_;
  std::vector<double> sums_;
  Index steps_ = 0;
  Index bin_steps_ = 1;
};

}  // namespace lacuna
