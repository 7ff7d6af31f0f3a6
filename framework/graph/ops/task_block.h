#pragma once

#include <lacuna/graph/observed_labels.h>
#include <lacuna/graph/ops/task_outputs.h>

#include <vector>

namespace lacuna {

/// What the ops behind `task_outputs` share: their inputs, and how absence passes through them.
class TaskBlock : public Op {
 public:
  /// The order of the inputs. Each tower layer's weight and bias follow.
  static constexpr int kX = 0;
  static constexpr int kLabels = 1;
  static constexpr int kWeight = 2;
  static constexpr int kBias = 3;
  static constexpr int kTower = 4;

  explicit TaskBlock(std::vector<Index> starts) : starts_(std::move(starts)) {}

  void route(const RouteContext& context) override;
  Grain grain(int, Grain) const override { return {.by_row = true}; }

 protected:
  Index first_output(Index task) const { return starts_[task]; }
  Index output_count(Index task) const { return starts_[task + 1] - starts_[task]; }

 private:
  std::vector<Index> starts_;
};

/// Terms for `combine_rows`, collected in any order and then read row by row.
class TermsByRow {
 public:
  /// `list(add)` is called twice, and must call `add(row, source_row, weight)` for each term.
  template <class List>
  void build(Index rows, const List& list) {
    starts_.assign(rows + 2, 0);
    list([&](Index row, Index, float) { ++starts_[row + 2]; });
    for (Index row = 2; row < rows + 2; ++row) starts_[row] += starts_[row - 1];
    sources_.resize(starts_.back());
    weights_.resize(starts_.back());
    list([&](Index row, Index source_row, float weight) {
      const Id place = starts_[row + 1]++;
      sources_[place] = static_cast<Id>(source_row);
      weights_[place] = weight;
    });
  }

  /// Sets each row of `target` to the sum of its terms over `source`, or adds that sum.
  void combine(ConstMatrixView source, GradientTarget target, Executor& executor) const;

 private:
  std::vector<Id> starts_;
  std::vector<Id> sources_;
  std::vector<float> weights_;
};

Node add_task_linear(const std::vector<Node>& inputs, const TaskWeights& weights, Shape shape);
Node add_task_towers(const std::vector<Node>& inputs, const TaskWeights& weights, Shape shape);

}  // namespace lacuna
