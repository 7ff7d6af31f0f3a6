#include <lacuna/core/text.h>
#include <lacuna/data/audit.h>

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace lacuna {
namespace {

constexpr Index kTasksInAudit = 30;
constexpr Index kRarestTasksInAudit = 10;
constexpr Index kClassesInAudit = 6;
constexpr std::array kPartNames{"train", "valid", "test"};

std::string describe_part(const DataAudit::Part& part) {
  std::string classes;
  for (const Index count : part.classes)
    classes += (classes.empty() ? "" : "/") + std::to_string(count);
  if (std::ssize(part.classes) > kClassesInAudit) {
    classes = count_of(std::ssize(part.classes) - std::ranges::count(part.classes, 0), "class",
                       "classes");
  }
  return with_commas(part.labels) +
         (classes.empty() || part.labels == 0 ? "" : " (" + classes + ")");
}

std::string task_table(const std::vector<const DataAudit::Task*>& tasks) {
  using Line = std::array<std::string, 6>;
  std::vector<Line> lines{{"task", "train", "valid", "test", "absent", "classes"}};
  for (const DataAudit::Task* task : tasks) {
    lines.push_back({printable(task->name), describe_part(task->parts[0]),
                     describe_part(task->parts[1]), describe_part(task->parts[2]),
                     fmt::format("{:.1f}%", 100 * task->absence),
                     list_in_words(task->classes, kClassesInAudit)});
  }
  if (std::ranges::all_of(tasks, [](const auto* task) { return task->classes.empty(); }))
    lines[0][5].clear();
  std::array<std::size_t, 6> widths{};
  for (const Line& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i) widths[i] = std::max(widths[i], line[i].size());
  }
  std::string text;
  for (const Line& line : lines) {
    for (std::size_t i = 0; i < line.size(); ++i)
      text += fmt::format("{:<{}}", line[i], widths[i] + 2);
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

// Of many tasks: the quartiles, and the rarest that have a label.
std::string describe_many_tasks(std::vector<const DataAudit::Task*> tasks) {
  const auto training_labels = [](const DataAudit::Task* task) { return task->parts[0].labels; };
  std::ranges::stable_sort(tasks, {}, training_labels);
  std::string labels;
  std::string absences;
  for (std::size_t quarter = 0; quarter <= 4; ++quarter) {
    const DataAudit::Task* task = tasks[(tasks.size() - 1) * quarter / 4];
    labels += fmt::format("{:>10}", with_commas(training_labels(task)));
    absences += fmt::format("{:>9.1f}%", 100 * task->absence);
  }
  const std::string overview =
      fmt::format("{:<16}{:>10}{:>10}{:>10}{:>10}{:>10}\n{:<16}{}\n{:<16}{}\n",
                  count_of(std::ssize(tasks), "task"), "rarest", "25%", "median", "75%",
                  "commonest", "training labels", labels, "absent", absences);
  std::erase_if(tasks, [&](const auto* task) { return training_labels(task) == 0; });
  tasks.resize(std::min(std::ssize(tasks), kRarestTasksInAudit));
  return overview + "\nThe rarest tasks that have a training label:\n" + task_table(tasks);
}

std::string describe_problems(const std::vector<DataAudit::Task>& tasks,
                              std::string DataAudit::Task::*problem, std::string_view verb) {
  std::map<std::string, std::vector<std::string>> names;
  for (const DataAudit::Task& task : tasks) {
    if (!(task.*problem).empty()) names[task.*problem].push_back(task.name);
  }
  std::string text;
  for (const auto& [reason, affected] : names) {
    text += fmt::format("{} cannot be {} ({}): {}\n", count_of(std::ssize(affected), "task"), verb,
                        reason, list_in_words(affected, 5));
  }
  return text;
}

}  // namespace

std::string DataAudit::describe() const {
  std::vector<const Task*> listed;
  listed.reserve(tasks.size());
  for (const Task& task : tasks) listed.push_back(&task);
  std::string text =
      std::ssize(tasks) <= kTasksInAudit ? task_table(listed) : describe_many_tasks(listed);
  text += fmt::format("absent: how often a batch of {} has no label for the task\n\n",
                      count_of(batch_size, "row"));
  text += describe_problems(tasks, &Task::untrainable, "trained");
  text += describe_problems(tasks, &Task::unscorable, "scored");
  for (const Mirror& mirror : mirrors) {
    text += fmt::format(
        "The gaps of the feature {} mirror those of the label {} (correlation {:.2f}): if it "
        "comes from the same measurement, it leaks the label\n",
        quote(mirror.column), quote(mirror.task), mirror.correlation);
  }
  text += "The data takes " + format_bytes(data_bytes) + " of memory";
  if (mapped_bytes > 0) text += ", and " + format_bytes(mapped_bytes) + " stay in mapped files";
  return text + "\n";
}

Value DataAudit::to_value() const {
  const auto unless_empty = [](const std::string& text) {
    return text.empty() ? Value() : Value(text);
  };
  Value by_name = Value::map();
  for (const Task& task : tasks) {
    Value entry = Value::map({{"head", task.head},
                              {"absence", task.absence},
                              {"untrainable", unless_empty(task.untrainable)},
                              {"unscorable", unless_empty(task.unscorable)}});
    for (std::size_t part = 0; part < task.parts.size(); ++part) {
      Value& counts = entry[kPartNames[part]];
      counts["labels"] = task.parts[part].labels;
      for (std::size_t i = 0; i < task.classes.size(); ++i) {
        counts["classes"].append(task.classes[i], task.parts[part].classes[i]);
      }
    }
    by_name.append(task.name, std::move(entry));
  }
  Value leaks = Value::list();
  for (const Mirror& mirror : mirrors) {
    leaks.push_back(Value::map(
        {{"column", mirror.column}, {"task", mirror.task}, {"correlation", mirror.correlation}}));
  }
  return Value::map({{"batch_size", batch_size},
                     {"tasks", by_name},
                     {"mirrors", leaks},
                     {"data_bytes", data_bytes},
                     {"mapped_bytes", mapped_bytes}});
}

}  // namespace lacuna
