#include <lacuna/metrics/scores.h>

#include <algorithm>
#include <array>

namespace lacuna {
namespace {

Value task_entry(const TaskScores& task, const std::string& head) {
  Value entry;
  entry.append("head", head);
  entry.append("labels", task.labels);
  if (task.positives) entry.append("positives", task.positives);
  if (task.censored > 0) entry.append("censored", task.censored);
  if (task.support) entry.append("support", task.support);
  if (!task.scale.empty()) entry.append("scale", task.scale);
  Value reasons;
  for (const auto& [name, metric] : task.metrics) {
    entry.append(name, metric.value);
    if (!metric.value) reasons.append(name, metric.reason);
  }
  if (!reasons.is_null()) entry.append("reasons", std::move(reasons));
  return entry;
}

Value head_entry(const HeadScores& head, Index min_labels) {
  Index labels = 0;
  for (const TaskScores& task : head.tasks) labels += task.labels;
  Value entry = Value::map({{"tasks", head.tasks.size()}, {"labels", labels}});
  Value covered = Value::map();
  Value reasons;
  for (const std::string& name : head.metric_names()) {
    const MeanScore mean = head.mean(name, min_labels);
    entry.append(name, mean.value);
    covered.append(name, mean.tasks);
    if (!mean.value) reasons.append(name, "no task has both a score and enough labels");
  }
  entry.append("covered", std::move(covered));
  if (!reasons.is_null()) entry.append("reasons", std::move(reasons));
  return entry;
}

}  // namespace

void TaskScores::add(std::string name, Metric metric) {
  metrics.emplace_back(std::move(name), std::move(metric));
}

const Metric* TaskScores::find(std::string_view name) const {
  for (const auto& [key, metric] : metrics) {
    if (key == name) return &metric;
  }
  return nullptr;
}

MeanScore HeadScores::mean(std::string_view metric, Index min_labels) const {
  double sum = 0;
  Index covered = 0;
  for (const TaskScores& task : tasks) {
    const Metric* score = task.find(metric);
    if (score == nullptr || !score->value || !task.counts(min_labels)) continue;
    sum += *score->value;
    ++covered;
  }
  if (covered == 0) return {};
  return {sum / static_cast<double>(covered), covered};
}

std::vector<std::string> HeadScores::metric_names() const {
  std::vector<std::string> names;
  for (const TaskScores& task : tasks) {
    for (const auto& [key, metric] : task.metrics) {
      if (std::ranges::find(names, key) == names.end()) names.push_back(key);
    }
  }
  return names;
}

Value Scores::to_value() const {
  Value by_task = Value::map();
  Value by_head = Value::map();
  for (const HeadScores& head : heads) {
    for (const TaskScores& task : head.tasks)
      by_task.append(task.task, task_entry(task, head.name));
    by_head.append(head.name, head_entry(head, min_labels));
  }
  Value result;
  result.append("tasks", std::move(by_task));
  result.append("heads", std::move(by_head));
  result.append("min_labels", min_labels);
  return result;
}

std::optional<bool> higher_is_better(std::string_view metric) {
  constexpr std::array kGains = {"roc_auc", "average_precision", "accuracy", "f1", "mcc",
                                 "r2",      "pearson",           "spearman"};
  if (std::ranges::find(kGains, metric) != kGains.end()) return true;
  for (const char* cost : {"loss", "error", "rmse", "mae", "deviance", "nll", "pinball"}) {
    if (metric.find(cost) != std::string_view::npos) return false;
  }
  return std::nullopt;
}

}  // namespace lacuna
