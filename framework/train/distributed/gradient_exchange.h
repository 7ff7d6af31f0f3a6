#pragma once

#include <lacuna/compute/executor.h>
#include <lacuna/graph/gradient.h>
#include <lacuna/graph/parameter.h>
#include <lacuna/train/distributed/collective.h>

#include <span>
#include <vector>

namespace lacuna {

/// Adds up the gradients of all ranks. A unit is present if it is present on any of them, and only
/// present units travel.
///
/// The ranks tell each other which units they have, and lay the union end to end. Each adds up one
/// equal slice of that line, in the order of the ranks, and hands it round. So every sum is made
/// once, and all ranks hold the same bits.
class GradientExchange {
 public:
  /// A parameter may be listed more than once.
  GradientExchange(std::span<Parameter* const> parameters, Collective& ranks, Executor& executor);

  /// Takes this rank's gradient for each parameter. The sums are valid until the next call.
  std::span<Gradient> sum(std::span<const Gradient> own);

 private:
  // The union of one parameter's units, and where their values lie in the line.
  class Sum final : public GradientRows {
   public:
    const Parameter* parameter = nullptr;
    UnitLayout layout;
    Reason reason = Reason::no_path;
    std::vector<Id> present;
    const float* values = nullptr;

    std::span<const Id> units() const override { return present; }
    const float* row(Index k, float*, const Kernels&) const override {
      return values + k * layout.width();
    }
    Gradient gradient() const;
  };
  // Values that are side by side both in the line and in what one rank packs.
  struct Stretch {
    Index place = 0;
    Index packed = 0;
    Index size = 0;
  };
  using Stretches = std::vector<Stretch>;

  std::vector<Id> list_units(std::span<const Gradient> own) const;
  void lay_out(const std::vector<std::vector<Id>>& lists);
  void pack(std::span<const Gradient> own);
  void add_own_slice();
  void hand_round();
  Index slice_start(Index rank) const { return line_.size() * rank / ranks_->size(); }
  /// How many of a rank's packed values lie before a place in the line.
  Index packed_before(int rank, Index place) const;

  Collective* ranks_;
  Executor* executor_;
  std::vector<Sum> sums_;
  std::vector<Stretches> stretches_;  // of each rank
  Matrix line_;
  Matrix packed_;
  std::vector<Matrix> received_;
  std::vector<Gradient> gradients_;
};

}  // namespace lacuna
