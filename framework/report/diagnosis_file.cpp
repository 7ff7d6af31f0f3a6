#include <lacuna/core/error.h>
#include <lacuna/core/json.h>
#include <lacuna/io/atomic_file.h>
#include <lacuna/report/diagnosis_file.h>

#include <fmt/core.h>

#include <limits>

namespace lacuna {
namespace {

constexpr int kDiagnosisVersion = 1;

void write_activity(const Activity& activity, JsonWriter& json) {
  // In the order of Reason.
  constexpr std::array<std::string_view, kReasonCount> kKeys{"no_path", "frozen", "no_label",
                                                             "no_feature"};
  json.key("present_steps").integer(activity.present_steps);
  json.key("absent_steps").map([&] {
    for (std::size_t i = 0; i < kKeys.size(); ++i) {
      if (activity.absent_steps[i] > 0) json.key(kKeys[i]).integer(activity.absent_steps[i]);
    }
  });
  json.key("moved").number(activity.moved);
  json.key("gradient").number(activity.gradient);
  json.key("update").number(activity.update);
}

void write_run(const Diagnosis& diagnosis, JsonWriter& json) {
  constexpr std::array kEndings{"finished", "interrupted", "diverged"};
  json.key("ending").text(kEndings.at(static_cast<std::size_t>(diagnosis.ending)));
  json.key("steps").integer(diagnosis.steps);
  json.key("epochs").integer(std::ssize(diagnosis.epochs));
  json.key("kept_epoch").integer(diagnosis.kept_epoch);
  json.key("stopped_early").value(diagnosis.stopped_early);
  json.key("clipped_steps").integer(diagnosis.clipped_steps);
  json.key("gradient_norm").number(diagnosis.gradient_norm);
  json.key("scored_on").value(diagnosis.scored_on.empty() ? Value() : diagnosis.scored_on);
  json.key("relative_error").number(diagnosis.error);
}

void write_finding(const Finding& finding, Index most_subjects, JsonWriter& json) {
  json.key("kind").text(finding.kind);
  json.key("serious").value(finding.serious);
  json.key("message").text(finding.message);
  json.key("remedy").text(finding.remedy);
  json.key("subjects").list([&] {
    for (Index i = 0; i < std::min(most_subjects, std::ssize(finding.subjects)); ++i) {
      json.text(finding.subjects[i]);
    }
  });
}

void write_parameter(const ParameterDiagnosis& parameter, JsonWriter& json) {
  json.key("shape").value(Value::list({parameter.rows, parameter.cols}));
  write_activity(parameter.activity, json);
  json.key("initial_size").number(parameter.initial_size);
  json.key("gradient_norm").number(parameter.gradient_norm);
  json.key("units").integer(parameter.units);
  json.key("units_never_stepped").integer(parameter.units_never_stepped);
  json.key("present_share").number(parameter.present_share);
}

}  // namespace

void write_overview(const Diagnosis& diagnosis, Index most_subjects, JsonWriter& json) {
  json.key("format_version").integer(kDiagnosisVersion);
  json.key("run").map([&] { write_run(diagnosis, json); });
  json.key("findings").list([&] {
    for (const Finding& finding : diagnosis.findings) {
      json.map([&] { write_finding(finding, most_subjects, json); });
    }
  });
  json.key("parameters").map([&] {
    for (const ParameterDiagnosis& parameter : diagnosis.parameters) {
      json.key(parameter.name).map([&] { write_parameter(parameter, json); });
    }
  });
  json.key("layers").list([&] {
    for (const LayerDiagnosis& layer : diagnosis.layers) {
      json.value(Value::map({{"name", layer.name},
                             {"units", layer.units},
                             {"dead_units", layer.dead_units},
                             {"rows", layer.rows}}));
    }
  });
}

void write_diagnosis(const Diagnosis& diagnosis, std::ostream& out) {
  JsonWriter json(out, 2);
  const auto write_task = [&](const TaskDiagnosis& task) {
    json.key("head").text(diagnosis.heads[task.head].name);
    json.key("labels").integer(task.labels);
    write_activity(task.activity, json);
    json.key("relative_error").number(task.relative_error);
  };
  json.map([&] {
    write_overview(diagnosis, std::numeric_limits<Index>::max(), json);
    json.key("tasks").map([&] {
      for (const TaskDiagnosis& task : diagnosis.tasks) {
        json.key(task.name).map([&] { write_task(task); });
      }
    });
  });
  out << '\n';
}

Value read_diagnosis(const std::string& path) {
  Value diagnosis = parse_json(read_file(path), path);
  const Index version = diagnosis.at("format_version").integer();
  if (version > kDiagnosisVersion) {
    throw InputError(fmt::format("{}: its format is version {}, and this Lacuna reads {}; upgrade",
                                 path, version, kDiagnosisVersion));
  }
  return diagnosis;
}

}  // namespace lacuna
