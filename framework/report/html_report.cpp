// Writes the data that page/report.js draws.
#include <lacuna/report/diagnosis_file.h>
#include <lacuna/report/html_report.h>
#include <lacuna/report/model_picture.h>
#include <lacuna/report/report_pictures.h>

#include <algorithm>

namespace lacuna {
namespace {

constexpr std::string_view kPage =
#include <report_page.inc>
    ;
constexpr std::string_view kModelMark = "<!--model-->";
constexpr std::string_view kDataMark = "<!--data-->";

// These bound the page's size, apart from one short row for each task.
constexpr Index kPlottedTasks = 300;
constexpr Index kHistoryRecords = 1200;
constexpr Index kMetricsOfHead = 3;
constexpr Index kSubjectsOfFinding = 20;

template <class Write>
void write_series(JsonWriter& json, std::string_view key, Index count, const Write& item) {
  json.key(key).list([&] {
    for (Index i = 0; i < count; ++i) item(i);
  });
}

void write_setting(const ReportContent& content, JsonWriter& json) {
  const Trainer& trainer = content.diagnostics.trainer();
  json.key("title").text(content.title);
  json.key("rows").value(Value::map({{"train", trainer.split().train.size()},
                                     {"valid", trainer.split().valid.size()},
                                     {"test", trainer.split().test.size()}}));
  json.key("weights").integer(trainer.model().weight_count());
  json.key("clip_norm").number(content.diagnosis.clip_norm);
  if (content.parts.empty()) return;
  json.key("part").text(content.parts.back().name);
  json.key("error").number(content.parts.back().evaluation.error);
}

void write_curves(const ReportContent& content, JsonWriter& json) {
  const Timeline& curves = content.diagnostics.curves();
  write_series(json, "steps", curves.bins(), [&](Index bin) { json.integer(curves.end_of(bin)); });
  write_series(json, "objective", curves.bins(),
               [&](Index bin) { json.number(curves.mean(bin, Diagnostics::objective)); });
  write_series(json, "norm", curves.bins(),
               [&](Index bin) { json.number(curves.mean(bin, Diagnostics::gradient_norm)); });
  const Index epochs = content.history.size();
  const Index gap = 1 + epochs * std::ssize(content.diagnosis.heads) / kHistoryRecords;
  write_series(json, "history", epochs, [&](Index i) {
    if (i % gap == 0 || i + 1 == epochs) json.value(content.history.items()[i]);
  });
}

void write_presence(const TaskLog& log, JsonWriter& json) {
  const Timeline& presence = log.presence();
  write_series(json, "bands", std::ssize(log.bands()), [&](Index b) {
    const TaskLog::Band& band = log.bands()[b];
    json.map([&] {
      json.key("task").integer(band.first_task);
      json.key("tasks").integer(band.tasks);
      json.key("most_labels").integer(band.most_labels);
      write_series(json, "shares", presence.bins(), [&](Index bin) {
        const double share = presence.mean(bin, b) / static_cast<double>(band.tasks);
        json.number(share);
      });
    });
  });
}

// A row is [name, labels, present steps, moved, gradient, update], and with scores it goes on
// [scored labels, relative error, metrics...].
void write_task_rows(std::span<const TaskDiagnosis> tasks, FunctionRef<void(Index)> add_scores,
                     JsonWriter& json) {
  write_series(json, "tasks", std::ssize(tasks), [&](Index t) {
    json.list([&] {
      json.text(tasks[t].name);
      json.integer(tasks[t].labels);
      json.integer(tasks[t].activity.present_steps);
      json.number(tasks[t].activity.moved);
      json.number(tasks[t].activity.gradient);
      json.number(tasks[t].activity.update);
      add_scores(t);
    });
  });
}

void write_scored_head(const ModelHead& head, Index h, std::span<const TaskDiagnosis> tasks,
                       const Evaluation& evaluation, JsonWriter& json) {
  const HeadScores& scores = evaluation.scores.heads[h];
  std::vector<std::string> metrics = scores.metric_names();
  metrics.resize(std::min(std::ssize(metrics), kMetricsOfHead));
  write_series(json, "metrics", std::ssize(metrics), [&](Index m) {
    const MeanScore mean = scores.mean(metrics[m], evaluation.scores.min_labels);
    json.value(Value::map({{"name", metrics[m]}, {"mean", mean.value}, {"tasks", mean.tasks}}));
  });
  const auto add_scores = [&](Index t) {
    json.integer(scores.tasks[t].labels);
    json.number(evaluation.relative_errors[h][t]);
    for (const std::string& name : metrics) {
      const Metric* metric = scores.tasks[t].find(name);
      json.number(metric != nullptr ? metric->value : std::nullopt);
    }
  };
  write_task_rows(tasks, add_scores, json);
  write_task_plots(head, evaluation.outcomes[h],
                   ceil_div(kPlottedTasks, std::ssize(evaluation.outcomes)), json.key("plots"));
}

void write_heads(const ReportContent& content, JsonWriter& json) {
  std::span<const TaskDiagnosis> later_tasks = content.diagnosis.tasks;
  write_series(json, "heads", std::ssize(content.diagnostics.heads()), [&](Index h) {
    const TaskLog& log = content.diagnostics.heads()[h];
    const auto tasks = later_tasks.first(log.head().tasks.size());
    later_tasks = later_tasks.subspan(tasks.size());
    json.map([&] {
      json.key("name").text(log.head().spec.name);
      write_presence(log, json);
      if (content.parts.empty()) {
        return write_task_rows(
            tasks, [](Index) {}, json);
      }
      write_scored_head(log.head(), h, tasks, content.parts.back().evaluation, json);
    });
  });
}

}  // namespace

void write_report(const ReportContent& content, std::ostream& out) {
  const std::size_t model_at = kPage.find(kModelMark);
  const std::size_t data_at = kPage.find(kDataMark);
  const std::size_t between = model_at + kModelMark.size();
  out << kPage.substr(0, model_at) << model_svg(content.diagnostics.trainer().model())
      << kPage.substr(between, data_at - between);
  JsonWriter json(out);
  json.map([&] {
    write_overview(content.diagnosis, kSubjectsOfFinding, json);
    write_setting(content, json);
    write_curves(content, json);
    write_heads(content, json);
    write_weight_maps(content.diagnostics, json.key("maps"));
  });
  out << kPage.substr(data_at + kDataMark.size());
}

}  // namespace lacuna
