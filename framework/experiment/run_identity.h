#pragma once

#include <lacuna/experiment/experiment.h>
#include <lacuna/experiment/run_folder.h>

#include <string>

namespace lacuna {

/// The data's fingerprint as text, since JSON numbers do not hold 64 bits.
std::string fingerprint_of(const LoadedData& data);

/// What a checkpoint keeps in order to know its experiment again.
Value identity_of(const Experiment& experiment);

/// Throws InputError, with the differences, unless a run saved with the first identity can go on
/// under the second. The epochs, the patience and the checkpoints may change, and files may move.
void require_same_run(const Value& saved, const Value& current, const std::string& checkpoint);

/// Throws InputError, with the differences, unless the finished run in this folder, with these
/// metrics, is the one that the experiment would give.
void require_same_result(const RunFolder& folder, const Value& metrics,
                         const Experiment& experiment);

}  // namespace lacuna
