#pragma once

#include <lacuna/model/evaluation.h>
#include <lacuna/train/distributed/collective.h>

namespace lacuna {

/// `evaluate` across ranks: each runs the model on its own among `rows`, and all get the scores of
/// the whole. `share` is what Share::keep has left of the dataset. Without ranks it is `evaluate`.
Evaluation evaluate_across(Collective* ranks, const Model& model, const Dataset& share,
                           std::span<const Index> rows, Executor& executor, MeanFilter filter);

}  // namespace lacuna
