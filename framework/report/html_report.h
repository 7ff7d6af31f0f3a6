#pragma once

#include <lacuna/report/diagnostics.h>

#include <ostream>
#include <span>
#include <string>

namespace lacuna {

/// What a report shows. It borrows everything.
struct ReportContent {
  std::string title;
  const Diagnostics& diagnostics;
  const Diagnosis& diagnosis;
  const Value& history;               ///< History::epochs.
  std::span<const ScoredPart> parts;  ///< The last one's scores and predictions are shown.
};

/// Writes one HTML page that needs no other file and no network.
void write_report(const ReportContent& content, std::ostream& out);

}  // namespace lacuna
