#pragma once

#include <lacuna/report/diagnosis.h>
#include <lacuna/report/json_writer.h>

namespace lacuna {

/// Writes the entries that diagnostics.json and the report share: all but the tasks. A finding
/// lists up to `most_subjects`.
void write_overview(const Diagnosis& diagnosis, Index most_subjects, JsonWriter& json);

}  // namespace lacuna
