#pragma once

#include <lacuna/train/balancer.h>
#include <lacuna/train/pieces.h>

#include <vector>

namespace lacuna {

/// Gradient surgery between heads (Yu et al., 2020). On the parameters that heads share, each
/// present head's gradient loses its component against each other's, in a random order.
///
/// The results are weighted sums of the heads' gradients. So it works on their dot products, and a
/// unit is present only if it was present for some head.
class PcGradBalancer final : public TaskBalancer {
 public:
  explicit PcGradBalancer(Options& /*options*/) {}

  /// Throws InputError for a model with one head.
  Node balance(const ModelHead& head) override;
  bool separates_heads() const override { return true; }
  void combine(std::span<const std::vector<GradientSum>> by_head, std::span<GradientSum> total,
               Random random, Executor& executor) override;

 private:
  struct Pair {
    Gradient first;  // the one with rows, if either has
    Gradient second;
    Index cell;  // of `dots_`
  };

  void find_shared(std::span<const std::vector<GradientSum>> by_head);
  void measure_dots(std::span<const std::vector<GradientSum>> by_head, Executor& executor);
  void project(Random random);
  double dot(Index a, Index b) const;

  std::vector<bool> shared_;    // for each parameter
  std::vector<Index> present_;  // the heads with a gradient on a shared parameter
  std::vector<Pair> pairs_;
  Pieces pieces_;
  std::vector<double> piece_dots_;
  // These go by place in `present_`.
  std::vector<double> dots_;  // the lower triangle of a square
  std::vector<Index> order_;
  std::vector<double> projected_;
  // For each head, its gradient's factor in the sum.
  std::vector<double> factors_;
};

}  // namespace lacuna
