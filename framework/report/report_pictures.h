#pragma once

#include <lacuna/report/diagnostics.h>
#include <lacuna/report/json_writer.h>

namespace lacuna {

/// Writes a list with the ROC and calibration curves, confusion matrix, or predictions against
/// labels, for each of the `most` tasks of a head that have the most labels in `outcomes`.
void write_task_plots(const ModelHead& head, const HeadOutcomes& outcomes, Index most,
                      JsonWriter& json);

/// Writes a list of heat maps of how far weights moved: images first, then weight matrices.
void write_weight_maps(const Diagnostics& diagnostics, JsonWriter& json);

}  // namespace lacuna
