#include <lacuna/core/json.h>
#include <lacuna/core/yaml.h>
#include <lacuna/experiment/run_identity.h>

#include <fmt/core.h>

namespace lacuna {
namespace {

void list_differences(const Value& before, const Value& now, const std::string& path,
                      std::vector<std::string>& differences) {
  if (before == now) return;
  if (!before.is_map() || !now.is_map()) {
    const auto show = [](const Value& value) {
      constexpr std::size_t kLongest = 120;
      const std::string text = value.is_null() ? "not set" : to_json(value);
      return text.size() <= kLongest ? text : value.describe();
    };
    differences.push_back(fmt::format("{} was {} and is now {}", path, show(before), show(now)));
    return;
  }
  const auto compare = [&](const std::string& key) {
    const Value* old_value = before.find(key);
    const Value* new_value = now.find(key);
    list_differences(old_value ? *old_value : Value(), new_value ? *new_value : Value(),
                     path.empty() ? key : path + "." + key, differences);
  };
  for (const std::string& key : before.keys()) compare(key);
  for (const std::string& key : now.keys()) {
    if (before.find(key) == nullptr) compare(key);
  }
}

void refuse_any(const std::vector<std::string>& differences, std::string message) {
  if (differences.empty()) return;
  for (const std::string& difference : differences) message += "\n  " + printable(difference);
  throw InputError(message + "\nUndo the change, or start again with --force or another --out");
}

}  // namespace

std::string fingerprint_of(const LoadedData& data) {
  return fmt::format("{:016x}", data.fingerprint);
}

Value identity_of(const Experiment& experiment) {
  Value settings = experiment.config;
  Value sources = Value::map();
  for (const char* key : {"data", "features", "heads"}) {
    sources[key] = settings[key];
    settings.erase(key);
  }
  settings["heads"] = experiment.architecture.to_value().at("heads");
  for (const char* key : {"epochs", "patience", "checkpoint_every"})
    settings["training"].erase(key);
  if (experiment.transfer) settings["transfer"]["fingerprint"] = experiment.transfer->fingerprint();
  const DataSummary& summary = experiment.data.summary;
  sources["rows"] = Value::map(
      {{"train", summary.train_rows}, {"valid", summary.valid_rows}, {"test", summary.test_rows}});
  return Value::map({{"settings", settings},
                     {"sources", sources},
                     {"fingerprint", fingerprint_of(experiment.data)}});
}

void require_same_run(const Value& saved, const Value& current, const std::string& checkpoint) {
  std::vector<std::string> differences;
  list_differences(saved.at("settings"), current.at("settings"), "", differences);
  if (saved.at("fingerprint") != current.at("fingerprint")) {
    const bool explained = !differences.empty();
    list_differences(saved.at("sources"), current.at("sources"), "", differences);
    differences.emplace_back(explained ? "the data, as split and encoded, is not the same"
                                       : "the data has changed: some features or labels differ");
  }
  refuse_any(differences, checkpoint + ": this is the checkpoint of another experiment:");
}

void require_same_result(const RunFolder& folder, const Value& metrics,
                         const Experiment& experiment) {
  std::vector<std::string> differences;
  list_differences(load_yaml(folder.config()), experiment.config, "", differences);
  if (metrics.at("run").at("data_fingerprint").text() != fingerprint_of(experiment.data))
    differences.emplace_back("the data, as split and encoded, is not the same");
  const Value* start = metrics.at("run").find("transfer_fingerprint");
  if (start != nullptr && experiment.transfer &&
      start->text() != experiment.transfer->fingerprint())
    differences.push_back(experiment.transfer->path + ", which it started from, has changed");
  refuse_any(differences, folder.directory() + ": this is the result of another experiment:");
}

}  // namespace lacuna
