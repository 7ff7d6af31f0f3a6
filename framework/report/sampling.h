#pragma once

#include <lacuna/core/random.h>
#include <lacuna/graph/gradient.h>
#include <lacuna/graph/parameter.h>
#include <lacuna/train/archive.h>

#include <cmath>
#include <optional>
#include <string>
#include <vector>

namespace lacuna {

/// A running mean, which has no value until something is added.
struct RunningMean {
  double sum = 0;
  double count = 0;

  void add(double value) {
    sum += value;
    ++count;
  }
  std::optional<double> mean() const {
    return count > 0 ? std::optional(sum / count) : std::nullopt;
  }
  void archive(Archive& archive, const std::string& name) {
    archive.number(name + "/sum", sum);
    archive.number(name + "/count", count);
  }
};

/// The root of the mean square of what is added; 0 for nothing.
class RootMeanSquare {
 public:
  void add(double value) { squares_.add(value * value); }
  double value() const { return std::sqrt(squares_.mean().value_or(0)); }

 private:
  RunningMean squares_;
};

/// Visits every position below `count` if there are at most `most`, and otherwise a random one
/// from each of `most` equal stretches.
template <class Visit>
void for_sample(Index count, Index most, Random draws, const Visit& visit) {
  if (count <= most) {
    for (Index i = 0; i < count; ++i) visit(i);
    return;
  }
  for (Index i = 0; i < most; ++i) visit((i * count + draws.below(count, i)) / most);
}

/// Appends about `most` of a gradient's present values, as clipped. An absent one has none.
void sample_gradient(const Gradient& gradient, Index most, Random draws, const Kernels& kernels,
                     Matrix& scratch, std::vector<float>& values);

/// Notes some weights before an update, to measure afterwards how large it was.
class UpdateProbe {
 public:
  explicit UpdateProbe(Index capacity) { cells_.reserve(capacity); }

  /// Watches up to `most` weights, all in units for which `gradient` is present.
  void watch(const Parameter& parameter, const Gradient& gradient, Index most, Random draws);
  void watch(const float& weight) { cells_.push_back({&weight, weight}); }
  Index size() const { return std::ssize(cells_); }
  /// The root mean square of the change in `count` watched weights from `first` on.
  double change(Index first, Index count) const;
  void clear() { cells_.clear(); }

 private:
  struct Cell {
    const float* weight;
    float before;
  };
  std::vector<Cell> cells_;
};

/// The initial values of a parameter on a grid of its rows and columns. The grid covers a small
/// parameter wholly, and stays small for a large one.
class StartingWeights {
 public:
  /// Which axes must be covered wholly, because each place on them is a task or a pixel.
  struct Coverage {
    bool every_row = false;
    bool every_column = false;
  };

  /// The parameter must outlive it.
  StartingWeights(const Parameter& parameter, Coverage coverage);

  /// Takes the parameter's values as the start.
  void remember();
  void archive(Archive& archive, const std::string& name) { archive.array(name, start_.values()); }

  /// The grid's size.
  Index rows() const { return start_.rows(); }
  Index cols() const { return start_.cols(); }
  /// The parameter's row or column at a place of the grid.
  Index row_at(Index row) const { return rows_[row]; }
  Index col_at(Index col) const { return cols_[col]; }
  float start(Index row, Index col) const { return start_(row, col); }
  /// How far the weight at a place of the grid is now from its start.
  float change(Index row, Index col) const { return now(row, col) - start_(row, col); }
  /// The root mean square of that over some rows of the grid.
  double moved(Index first_row, Index rows) const;

 private:
  float now(Index row, Index col) const { return parameter_->values()(rows_[row], cols_[col]); }

  const Parameter* parameter_;
  std::vector<Id> rows_;
  std::vector<Id> cols_;
  Matrix start_;
};

}  // namespace lacuna
