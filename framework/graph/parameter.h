#pragma once

#include <lacuna/core/matrix.h>
#include <lacuna/graph/units.h>

#include <optional>
#include <string>
#include <vector>

namespace lacuna {

/// A named matrix of weights. Graphs and optimizers refer to it, so it never moves.
class Parameter {
 public:
  /// Owns its values.
  Parameter(std::string name, Matrix values, Units units = Units::tensor);
  /// Works on the caller's contiguous buffer, which must outlive it.
  Parameter(std::string name, MatrixView buffer, Units units = Units::tensor);
  Parameter(const Parameter&) = delete;
  Parameter& operator=(const Parameter&) = delete;
  ~Parameter() = default;

  const std::string& name() const { return name_; }
  MatrixView values() { return values_; }
  ConstMatrixView values() const { return values_; }
  UnitLayout layout() const { return {values_.rows, values_.cols, units_}; }

  /// A Graph calls this with the units that the parameter's uses need.
  void set_units(Units units) { units_ = units; }

  /// Exchanges the values with a matrix of the same shape; without copying if they are owned.
  void swap_values(Matrix& other);

  /// A frozen parameter's gradient is absent, and no work is done for it.
  bool frozen = false;
  /// Multiplies the optimizer's learning rate.
  double lr_scale = 1;
  /// Replaces the optimizer's weight decay.
  std::optional<double> weight_decay;
  /// The dimensions that files give it, if not [rows, cols].
  std::vector<Index> saved_shape;

 private:
  std::string name_;
  Matrix owned_;
  MatrixView values_;
  Units units_;
};

}  // namespace lacuna
