#include <lacuna/core/text.h>
#include <lacuna/report/diagnosis.h>

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace lacuna {
namespace {

using TextRow = std::vector<std::string>;

// The first and last columns are words, and those between are numbers.
std::string align_rows(const std::vector<TextRow>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const TextRow& row : rows) {
    for (std::size_t c = 0; c < row.size(); ++c) widths[c] = std::max(widths[c], row[c].size());
  }
  std::string text;
  for (const TextRow& row : rows) {
    std::string line = fmt::format("{:<{}}", row.front(), widths.front());
    for (std::size_t c = 1; c < row.size(); ++c) {
      line += fmt::format("  {:>{}}", row[c], c + 1 < row.size() ? widths[c] : 1);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string size_text(const Value& size) {
  return size.is_null() ? "-" : fmt::format("{:.1e}", size.number());
}

std::string count_text(const Value& count) { return with_commas(count.integer()); }

std::string absence_text(const Value& absent) {
  std::string text;
  for (Index i = 0; i < std::ssize(absent.keys()); ++i) {
    std::string reason = printable(absent.keys()[i]);
    std::ranges::replace(reason, '_', ' ');
    text += fmt::format("{}{} {}", i > 0 ? ", " : "", count_text(absent.items()[i]), reason);
  }
  return text.empty() ? "never" : text;
}

TextRow activity_row(const std::string& name, const Value& entry, std::string first,
                     std::string last) {
  return {printable(name),
          std::move(first),
          count_text(entry.at("present_steps")),
          size_text(entry.at("moved")),
          size_text(entry.at("gradient")),
          size_text(entry.at("update")),
          std::move(last),
          absence_text(entry.at("absent_steps"))};
}

std::string parameter_table(const Value& parameters) {
  std::vector<TextRow> rows{
      {"parameter", "start", "present", "moved", "gradient", "update", "idle units", "absent"}};
  for (Index i = 0; i < std::ssize(parameters.keys()); ++i) {
    const Value& entry = parameters.items()[i];
    rows.push_back(activity_row(
        parameters.keys()[i], entry, size_text(entry.at("initial_size")),
        count_text(entry.at("units_never_stepped")) + "/" + count_text(entry.at("units"))));
  }
  return align_rows(rows);
}

std::string task_table(const Value& tasks, Index most) {
  const Index count = std::ssize(tasks.keys());
  std::vector<Index> shown(count);
  std::iota(shown.begin(), shown.end(), 0);
  if (count > most) {
    std::ranges::stable_sort(
        shown, {}, [&](Index i) { return tasks.items()[i].at("present_steps").integer(); });
    shown.erase(shown.begin() + most / 2, shown.end() - (most - most / 2));
  }
  std::vector<TextRow> rows{
      {"task", "labels", "present", "moved", "gradient", "update", "error", "absent"}};
  for (const Index i : shown) {
    const Value& entry = tasks.items()[i];
    const Value& error = entry.at("relative_error");
    rows.push_back(activity_row(tasks.keys()[i], entry, count_text(entry.at("labels")),
                                error.is_null() ? "-" : fmt::format("{:.3f}", error.number())));
  }
  if (count <= most) return align_rows(rows);
  rows.insert(rows.begin() + 1 + most / 2, TextRow{"..."});
  return align_rows(rows) +
         fmt::format("These are the least and most often present of {}; --json has them all.\n",
                     count_of(count, "task"));
}

std::string run_text(const Value& run) {
  std::string text = fmt::format("The run {} after {} and {}", printable(run.at("ending").text()),
                                 count_of(run.at("epochs").integer(), "epoch"),
                                 count_of(run.at("steps").integer(), "step"));
  if (run.at("ending").text() == "interrupted") text.insert(text.find("interrupted"), "was ");
  if (run.at("kept_epoch") != run.at("epochs")) {
    text += ", and kept epoch " + count_text(run.at("kept_epoch"));
  }
  if (const Value& norm = run.at("gradient_norm"); !norm.is_null()) {
    text += fmt::format(".\nThe global norm was {:.3g} on average, and was clipped on {}",
                        norm.number(), count_of(run.at("clipped_steps").integer(), "step"));
  }
  return text + ".\n";
}

std::string layers_text(const Value& layers) {
  std::string text;
  for (const Value& layer : layers.items()) {
    text += fmt::format("{} {} of {} in {}", text.empty() ? "Dead units:" : ",",
                        count_text(layer.at("dead_units")), count_text(layer.at("units")),
                        printable(layer.at("name").text()));
  }
  return text.empty() ? text : text + ".\n";
}

std::string findings_text(const Value& findings) {
  std::string text;
  for (const Value& finding : findings.items()) {
    text += fmt::format("\n{}: {}\n  {}\n", finding.at("serious").boolean() ? "serious" : "note",
                        printable(finding.at("message").text()),
                        printable(finding.at("remedy").text()));
  }
  return text.empty() ? "\nNo findings.\n" : text;
}

}  // namespace

std::string format_diagnosis(const Value& diagnosis, Index most_tasks) {
  return fmt::format(
      "{}\n{}\n{}\n"
      "Present and absent count steps. Sizes are root mean squares for one weight.\n"
      "An idle unit never stepped. An error of 0 is perfect, and 1 is a constant prediction's.\n{}",
      run_text(diagnosis.at("run")) + layers_text(diagnosis.at("layers")),
      parameter_table(diagnosis.at("parameters")), task_table(diagnosis.at("tasks"), most_tasks),
      findings_text(diagnosis.at("findings")));
}

}  // namespace lacuna
