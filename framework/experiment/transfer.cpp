#include <lacuna/core/json.h>
#include <lacuna/core/random.h>
#include <lacuna/experiment/run_folder.h>
#include <lacuna/experiment/transfer.h>

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace lacuna {
namespace {

struct SavedTask {
  const ModelHead* head;
  Index index;

  const Task& task() const { return head->tasks[index]; }
  bool fits(const HeadSpec& spec, const std::vector<std::string>& classes) const {
    const auto activation = [](const HeadSpec& of) {
      return of.hidden.empty() ? Value() : of.config.at("activation");
    };
    return spec.predicts_like(head->spec) && classes == task().classes &&
           spec.hidden == head->spec.hidden && activation(spec) == activation(head->spec);
  }
};

// A task that never had a label has nothing to pass on.
std::map<std::string, SavedTask> trained_tasks(const Model& saved) {
  std::map<std::string, SavedTask> tasks;
  for (const ModelHead& head : saved.heads()) {
    for (Index t = 0; t < std::ssize(head.tasks); ++t) {
      if (head.tasks[t].training_labels > 0) tasks.emplace(head.tasks[t].name, SavedTask{&head, t});
    }
  }
  return tasks;
}

// A head's last two parameters have a row for each output; its towers' have one for each task.
void copy_task_weights(const SavedTask& from, const ModelHead& head, Index task) {
  for (std::size_t p = 0; p < head.parameters.size(); ++p) {
    const auto rows_of = [&](const ModelHead& owner, Index t) {
      const MatrixView values = owner.parameters[p]->values();
      return p + 2 < owner.parameters.size()
                 ? values.row_range(t, 1)
                 : values.row_range(owner.tasks[t].first_output, owner.tasks[t].outputs);
    };
    const MatrixView source = rows_of(*from.head, from.index);
    const MatrixView target = rows_of(head, task);
    if (source.cols != target.cols) {
      throw InputError(
          fmt::format("transfer: the trunk gives the task {} another width than it did",
                      quote(from.task().name)));
    }
    copy(source, target);
  }
}

}  // namespace

std::optional<Transfer> Transfer::read(Options& root, const ModelCatalog& catalog) {
  Options options = root.section("transfer", "a saved model to start from", "from");
  if (!root.has("transfer")) return std::nullopt;
  const std::optional<std::string> from = options.optional_path("from", "a run, or a model file");
  Transfer transfer;
  const char* const help = "epochs for which the trunk stays as it is; true is for good";
  if (options.raw("freeze", help).kind() == Value::Kind::boolean) {
    transfer.freezes = options.flag("freeze", false, help);
  } else {
    transfer.thaw_after = options.integer("freeze", 0, help, Range::at_least(0));
    transfer.freezes = transfer.thaw_after > 0;
  }
  if (!from) options.fail_missing("from", "give the run folder of the model to start from");
  options.finish();
  try {
    transfer.path = RunFolder::find_model(*from);
    transfer.saved = std::make_shared<const Model>(Model::load(transfer.path, catalog));
  } catch (const InputError& error) {
    options.fail("from", error.what());
  }
  return transfer;
}

void Transfer::inherit_trunk(Options trunk) const {
  const Value& config = saved->architecture().trunk_config;
  for (const std::string& key : config.keys()) {
    const Value& value = config.at(key);
    trunk.set_default(key, value);
    const Value& given = trunk.raw(key, "");
    if (given == value || Value::list({given}) == value || key.ends_with("dropout")) continue;
    trunk.fail(key, fmt::format("the saved trunk has {}; under transfer only a dropout may change",
                                printable(to_json(value))));
  }
  for (const std::string& key : trunk.keys()) {
    if (trunk.has(key) && config.find(key) == nullptr && !key.ends_with("dropout"))
      trunk.fail(key, "the saved trunk has no such key; under transfer only a dropout may change");
  }
}

Transfer::Outcome Transfer::describe(const Architecture& architecture, const Schema& schema) const {
  const std::map<std::string, SavedTask> known = trained_tasks(*saved);
  Index kept = 0;
  Index added = 0;
  std::vector<std::string> changed;
  for (std::size_t h = 0; h < schema.heads.size(); ++h) {
    for (const TaskSchema& task : schema.heads[h].tasks) {
      const auto found = known.find(task.name);
      const bool fits =
          found != known.end() && found->second.fits(architecture.heads[h], task.classes);
      ++(fits ? kept : added);
      if (!fits && found != known.end()) changed.push_back(quote(task.name));
    }
  }
  Outcome outcome{fmt::format("Starting from {}: {} kept, {} new, {} left behind", path,
                              count_of(kept, "task"), added, std::ssize(known) - kept)};
  if (freezes) {
    outcome.summary += "; the trunk is frozen for " +
                       (thaw_after > 0 ? count_of(thaw_after, "epoch") : std::string("good"));
  }
  if (!changed.empty()) {
    outcome.warnings.push_back(
        "the saved model has another kind of head, tower or classes for these tasks, so they "
        "start anew: " +
        list_in_words(changed, 5));
  }
  return outcome;
}

std::string Transfer::fingerprint() const {
  Random hash;
  for (const Parameter* parameter : saved->parameters()) {
    const ConstMatrixView values = parameter->values();
    hash = hash.fork(std::string_view(reinterpret_cast<const char*>(values.data),
                                      values.size() * sizeof(float)));
  }
  return fmt::format("{:016x}", hash.bits(0));
}

void Transfer::apply(Model& model) const {
  // What a trunk keeps for a new head, such as a gate, has no match: it starts anew, and trains.
  const std::span<Parameter* const> saved_trunk = saved->trunk_parameters();
  for (Parameter* parameter : model.trunk_parameters()) {
    const auto match = std::ranges::find(saved_trunk, parameter->name(), &Parameter::name);
    if (match == saved_trunk.end()) continue;
    const MatrixView source = (*match)->values();
    const MatrixView target = parameter->values();
    if (source.rows != target.rows || source.cols != target.cols) continue;
    copy(source, target);
    parameter->frozen = freezes;
  }
  const std::map<std::string, SavedTask> known = trained_tasks(*saved);
  for (Index h = 0; h < std::ssize(model.heads()); ++h) {
    const ModelHead& head = model.heads()[h];
    for (Index t = 0; t < std::ssize(head.tasks); ++t) {
      const auto found = known.find(head.tasks[t].name);
      if (found == known.end() || !found->second.fits(head.spec, head.tasks[t].classes)) continue;
      copy_task_weights(found->second, head, t);
      model.continue_task(h, t, found->second.task());
    }
  }
}

}  // namespace lacuna
