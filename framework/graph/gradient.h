#pragma once

#include <lacuna/core/error.h>
#include <lacuna/core/matrix.h>
#include <lacuna/graph/absence.h>
#include <lacuna/graph/units.h>

#include <span>
#include <variant>
#include <vector>

namespace lacuna {

struct Kernels;

/// Thrown on reading values that a gradient does not have.
class AbsentGradient : public Error {
 public:
  explicit AbsentGradient(const Absence& absence)
      : Error(absence.explain()), reason_(absence.reason) {}
  Reason reason() const { return reason_; }

 private:
  Reason reason_;
};

/// The present units of a gradient, each as one row of values that is stored or computed on demand.
/// Many threads read it at once.
class GradientRows {
 public:
  virtual ~GradientRows() = default;

  /// The present units, ascending.
  virtual std::span<const Id> units() const = 0;

  /// The values of `units()[k]`: stored ones, or `scratch` after filling it.
  virtual const float* row(Index k, float* scratch, const Kernels& kernels) const = 0;

  /// The sum of squares of that row, which has `width` values.
  virtual float squared_norm(Index k, Index width, float* scratch, const Kernels& kernels) const;
};

/// Rows held in memory: `values.row(k)` belongs to `present[k]`.
class StoredRows final : public GradientRows {
 public:
  std::vector<Id> present;
  Matrix values;

  std::span<const Id> units() const override { return present; }
  const float* row(Index k, float*, const Kernels&) const override { return values.row(k); }
};

/// Chosen units of a full, contiguous matrix. The other units' storage is never read.
class ChosenUnits final : public GradientRows {
 public:
  const float* matrix = nullptr;
  UnitLayout layout;
  std::vector<Id> present;

  std::span<const Id> units() const override { return present; }
  const float* row(Index k, float* scratch, const Kernels& kernels) const override;
};

/// A gradient: absent for a reason, dense, or some rows. Absent is not zero: it has no values, and
/// an optimizer does not step on it. A Gradient borrows its values from whatever made it.
class Gradient {
 public:
  Gradient() = default;
  static Gradient absent(Absence absence) { return Gradient(absence); }
  /// Every unit is present. `values` must be contiguous.
  static Gradient dense(ConstMatrixView values);
  /// Only `rows.units()` are present; `others` says why the rest are not.
  static Gradient rows(const GradientRows& rows, UnitLayout layout,
                       Absence others = {Reason::no_label});

  bool is_absent() const { return std::holds_alternative<Absence>(state_); }
  bool is_dense() const { return std::holds_alternative<ConstMatrixView>(state_); }
  bool is_rows() const { return std::holds_alternative<Rows>(state_); }
  explicit operator bool() const { return !is_absent(); }

  /// Why it is absent, or why the units that it lacks are. Throws for a dense gradient.
  const Absence& absence() const;
  Reason reason() const { return absence().reason; }

  /// Whether one cell has a value.
  bool has(Index row, Index col) const;
  /// One value. Throws AbsentGradient if the cell has none.
  float at(Index row, Index col) const;
  /// A copy, with `filler` in the absent units. Throws AbsentGradient if all are absent.
  Matrix to_matrix(float filler = 0) const;
  /// The shape, and the units of a rows gradient. Throws AbsentGradient.
  UnitLayout layout() const;

  /// Clipping multiplies this factor and not the values. `at` and `to_matrix` apply it, and so must
  /// anyone who reads the storage below.
  float scale() const { return scale_; }
  void scale_by(float factor) { scale_ *= factor; }

  /// The storage of a dense or a rows gradient. They throw for any other kind.
  ConstMatrixView dense_values() const;
  const GradientRows& row_values() const;

 private:
  struct Rows {
    const GradientRows* source;
    UnitLayout layout;
    Absence others;
  };
  using State = std::variant<Absence, ConstMatrixView, Rows>;
  explicit Gradient(State state) : state_(state) {}
  void require_present() const;

  State state_;
  float scale_ = 1;
};

}  // namespace lacuna
