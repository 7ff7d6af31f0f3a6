#pragma once

#include <lacuna/report/diagnosis.h>
#include <lacuna/train/trainer.h>

#include <vector>

namespace lacuna {

/// Runs the trunk on a sample of the training rows, and counts in each ReLU layer the units that
/// never fire.
std::vector<LayerDiagnosis> find_dead_units(const Trainer& trainer);

}  // namespace lacuna
