#include "progress.h"

#include "command.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

namespace lacuna::cli {
namespace {

bool stderr_is_terminal() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 &&
         (terminal == nullptr || std::string_view(terminal) != "dumb");
}

std::string epoch_label(Index epoch, const Trainer& trainer) {
  const std::string total = std::to_string(trainer.settings().epochs);
  return fmt::format("epoch {:>{}}/{}", epoch, total.size(), total);
}

// With one head, its first metric says more than the error that spans heads does.
std::string describe_validation(const Evaluation& valid) {
  std::string text;
  if (valid.loss) text += fmt::format("  valid loss {:.4f}", *valid.loss);
  if (valid.error) text += fmt::format("  error {:.4f}", *valid.error);
  if (valid.scores.heads.size() != 1) return text;
  const HeadScores& head = valid.scores.heads.front();
  const std::vector<std::string> metrics = head.metric_names();
  if (metrics.empty()) return text;
  const MeanScore mean = head.mean(metrics.front(), valid.scores.min_labels);
  return mean.value ? text + fmt::format("  {} {:.4f}", metrics.front(), *mean.value) : text;
}

}  // namespace

ProgressDisplay::ProgressDisplay() : is_terminal_(stderr_is_terminal()) {}

void ProgressDisplay::on_start(Trainer& trainer) {
  const Executor& executor = trainer.executor();
  const Index ranks = trainer.share().ranks;
  print_note(fmt::format("Training {} in {} an epoch, on {}{} ({})\n",
                         count_of(trainer.model().weight_count(), "weight"),
                         count_of(trainer.steps_per_epoch(), "step"),
                         ranks > 1 ? fmt::format("{} ranks, the first with ", ranks) : "",
                         count_of(executor.threads(), "thread"), name_of(executor.isa())));
  if (trainer.optimizer().steps() > 0) {
    print_note(fmt::format("Resuming after step {}\n", with_commas(trainer.optimizer().steps())));
  }
  epoch_start_ = last_drawn_ = Time::now();
}

void ProgressDisplay::on_step(Trainer& trainer, const StepReport& report) {
  constexpr Index kWidth = 24;
  constexpr std::chrono::milliseconds kRedraw{100};
  epoch_rows_ += report.rows;
  if (!is_terminal_ || Time::now() - last_drawn_ < kRedraw) return;
  last_drawn_ = Time::now();
  const Progress& progress = trainer.progress();
  const Index done = kWidth * progress.batch / trainer.steps_per_epoch();
  const double seconds = std::chrono::duration<double>(last_drawn_ - epoch_start_).count();
  print_note(
      fmt::format("\r{}  [{}{}] {:>3}%  {} rows/s\x1b[K", epoch_label(progress.epoch + 1, trainer),
                  std::string(done, '#'), std::string(kWidth - done, '.'),
                  100 * progress.batch / trainer.steps_per_epoch(),
                  with_commas(static_cast<Index>(static_cast<double>(epoch_rows_) / seconds))));
  shows_bar_ = true;
}

void ProgressDisplay::on_epoch(Trainer& trainer, const EpochReport& report) {
  erase_bar();
  const Time::time_point now = Time::now();
  print_note(fmt::format("{}  objective {:.4f}{}  {:.2f} s{}\n", epoch_label(report.epoch, trainer),
                         report.objective, report.valid ? describe_validation(*report.valid) : "",
                         std::chrono::duration<double>(now - epoch_start_).count(),
                         report.is_best ? "  *" : ""));
  epoch_start_ = now;
  epoch_rows_ = 0;
}

void ProgressDisplay::on_end(Trainer& trainer) {
  const Progress& progress = trainer.progress();
  if (progress.epoch < trainer.settings().epochs) {
    print_note(fmt::format("Stopped early: no better validation error in {}\n",
                           count_of(trainer.settings().patience, "epoch")));
  }
  if (trainer.settings().keep_best && progress.best_epoch > 0) {
    print_note(fmt::format("Keeping the weights of epoch {}\n", progress.best_epoch));
  }
}

void ProgressDisplay::erase_bar() {
  if (std::exchange(shows_bar_, false)) print_note("\r\x1b[K");
}

}  // namespace lacuna::cli
