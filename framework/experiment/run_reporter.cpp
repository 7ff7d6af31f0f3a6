#include <lacuna/experiment/run_reporter.h>
#include <lacuna/io/atomic_file.h>
#include <lacuna/report/html_report.h>

#include <filesystem>

namespace lacuna {

RunReporter::RunReporter(RunFolder folder, Trainer& trainer, const History& history)
    : folder_(std::move(folder)),
      history_(&history),
      diagnostics_(trainer),
      tensorboard_(folder_.tensorboard()) {
  trainer.observe(diagnostics_);
  trainer.observe(tensorboard_);
}

std::vector<Finding> RunReporter::write(std::span<const ScoredPart> parts, Ending ending) const {
  Diagnosis diagnosis = diagnostics_.diagnose(parts, ending);
  AtomicFile diagnostics(folder_.diagnostics());
  write_diagnosis(diagnosis, diagnostics.stream());
  diagnostics.commit();

  const std::filesystem::path path = std::filesystem::absolute(folder_.report()).lexically_normal();
  AtomicFile report(folder_.report());
  write_report(
      {path.parent_path().filename().string(), diagnostics_, diagnosis, history_->epochs(), parts},
      report.stream());
  report.commit();
  return std::move(diagnosis.findings);
}

void RunReporter::write_unfinished(Ending ending) const {
  try {
    write({}, ending);
  } catch (const Error&) {
    return;  // why the run ended matters more than why it has no report
  }
}

}  // namespace lacuna
