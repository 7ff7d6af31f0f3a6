#include <lacuna/metrics/classification.h>
#include <lacuna/report/report_pictures.h>

#include <algorithm>
#include <numeric>

namespace lacuna {
namespace {

constexpr Index kMostConfusedClasses = 20;

// What `lacuna predict` would print in the task's own column.
std::vector<float> own_predictions(const Head& head, const Task& task, ConstMatrixView outputs) {
  Matrix all(outputs.rows, 1 + std::ssize(head.extra_columns(task)));
  head.predict(task, outputs, all);
  std::vector<float> own(outputs.rows);
  for (Index r = 0; r < outputs.rows; ++r) own[r] = all(r, 0);
  return own;
}

void write_point(JsonWriter& json, std::initializer_list<double> numbers) {
  json.list([&] {
    for (const double number : numbers) json.number(number);
  });
}

void write_binary_curves(std::span<const float> predicted, const TaskLabels& labels,
                         JsonWriter& json) {
  json.key("roc").list([&] {
    for (const RocPoint& point : roc_curve(predicted, labels.values, 80)) {
      write_point(json, {point.false_positive_rate, point.true_positive_rate});
    }
  });
  json.key("calibration").list([&] {
    for (const CalibrationPoint& bin : calibration_curve(predicted, labels.values)) {
      write_point(json, {bin.probability, bin.frequency, static_cast<double>(bin.labels)});
    }
  });
}

void write_confusion(const Task& task, std::span<const float> predicted, const TaskLabels& labels,
                     JsonWriter& json) {
  const Index classes = std::ssize(task.classes);
  std::vector<std::vector<Index>> counts(classes, std::vector<Index>(classes));
  for (Index i = 0; i < labels.size(); ++i) {
    ++counts.at(static_cast<Index>(labels.values[i])).at(static_cast<Index>(predicted[i]));
  }
  json.key("classes").value(task.classes);
  json.key("confusion").value(counts);
}

void write_scatter(std::span<const float> predicted, const TaskLabels& labels, Index most,
                   JsonWriter& json) {
  json.key("points").list([&] {
    for_sample(labels.size(), most, Random(), [&](Index i) {
      if (labels.censors[i] == Censor::exact) write_point(json, {labels.values[i], predicted[i]});
    });
  });
}

}  // namespace

void write_task_plots(const ModelHead& head, const HeadOutcomes& outcomes, Index most,
                      JsonWriter& json) {
  const LabelKind kind = head.spec.head->label_kind();
  const bool has_classes = kind == LabelKind::classes || kind == LabelKind::ordered_classes;
  std::vector<Index> tasks(head.tasks.size());
  std::iota(tasks.begin(), tasks.end(), 0);
  std::erase_if(tasks, [&](Index t) {
    const Index classes = std::ssize(head.tasks[t].classes);
    return outcomes.labels_of(t).size() < 2 ||
           (has_classes && (classes == 0 || classes > kMostConfusedClasses));
  });
  std::ranges::stable_sort(tasks, std::greater(),
                           [&](Index t) { return outcomes.labels_of(t).size(); });
  tasks.resize(std::min(std::ssize(tasks), most));
  const Index points =
      std::clamp<Index>(most * 100 / std::max<Index>(std::ssize(tasks), 1), 100, 600);

  const auto write_plot = [&](Index t) {
    const Task& task = head.tasks[t];
    const TaskLabels labels = outcomes.labels_of(t);
    const std::vector<float> predicted =
        own_predictions(*head.spec.head, task, outcomes.outputs_of(t, task.outputs));
    json.key("task").integer(t);
    if (kind == LabelKind::binary) return write_binary_curves(predicted, labels, json);
    if (has_classes) return write_confusion(task, predicted, labels, json);
    write_scatter(predicted, labels, points, json);
  };
  json.list([&] {
    for (const Index t : tasks) json.map([&] { write_plot(t); });
  });
}

}  // namespace lacuna
