#include <lacuna/core/json.h>
#include <lacuna/core/text.h>
#include <lacuna/graph/reachability.h>
#include <lacuna/graph/snapshot.h>
#include <lacuna/io/safetensors.h>

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace lacuna {
namespace {

constexpr FileKind kSnapshotFile{"lacuna.snapshot", 1};

template <class Item>
const Item& item_named(const std::vector<Item>& items, std::string_view name) {
  const auto found = std::ranges::find(items, name, &Item::name);
  if (found != items.end()) return *found;
  std::vector<std::string> names(items.size());
  std::ranges::transform(items, names.begin(), &Item::name);
  throw InputError("the snapshot has no parameter " + quote(name) + "; " + suggest(name, names));
}

// The snapshot's values for a parameter of this name and shape.
const Matrix& counterpart(const Snapshot& snapshot, const std::string& name, ConstMatrixView like) {
  const Matrix& values = item_named(snapshot.entries(), name).values;
  if (values.rows() != like.rows || values.cols() != like.cols) {
    throw InputError(fmt::format("{} is [{}, {}], but the snapshot has it as [{}, {}]", quote(name),
                                 like.rows, like.cols, values.rows(), values.cols()));
  }
  return values;
}

void require_parameter_count(const Snapshot& snapshot, Index count) {
  if (std::ssize(snapshot.entries()) == count) return;
  throw InputError(fmt::format("the snapshot has {}, not {}; it is of another graph",
                               count_of(std::ssize(snapshot.entries()), "parameter"), count));
}

ParameterChange change_between(const Matrix& before, const Snapshot::Entry& after) {
  ParameterChange result{after.name, Matrix(before.rows(), before.cols())};
  result.untrained = after.untrained;
  for (Index i = 0; i < before.size(); ++i) {
    const float from = before.data()[i];
    const float to = after.values.data()[i];
    if (std::bit_cast<std::uint32_t>(from) == std::bit_cast<std::uint32_t>(to)) continue;
    result.change.data()[i] = to - from;
    const double distance = std::abs(static_cast<double>(to) - from);
    ++result.moved;
    if (std::isnan(distance) || distance > result.largest) result.largest = distance;
    result.norm += distance * distance;
  }
  result.norm = std::sqrt(result.norm);
  return result;
}

}  // namespace

Snapshot::Snapshot(const Graph& graph) {
  const std::vector<std::optional<Reason>> absences = find_absences(graph);
  for (int id = 0; id < graph.size(); ++id) {
    if (const Parameter* parameter = graph.definition(id).parameter.get()) {
      entries_.push_back({parameter->name(), Matrix(parameter->values()), absences[id]});
    }
  }
}

void Snapshot::save(const std::string& path) const {
  SafetensorsWriter writer(kSnapshotFile);
  Value parameters = Value::map();
  for (const Entry& entry : entries_) {
    writer.add(entry.name, entry.values.view());
    parameters.append(entry.name, entry.untrained ? name_of(*entry.untrained) : "trained");
  }
  writer.set_metadata("parameters", to_json(parameters));
  writer.save(path);
}

Snapshot Snapshot::load(const std::string& path) {
  const SafetensorsFile file = SafetensorsFile::open(path, kSnapshotFile);
  const Value parameters = parse_json(file.metadata("parameters"), path);
  Snapshot snapshot;
  for (const std::string& name : parameters.keys()) {
    const float* values = file.tensor<float>(name, {-1, -1}).data();
    const std::vector<Index>& shape = file.tensors().at(name).shape;
    snapshot.entries_.push_back({name, Matrix(ConstMatrixView{values, shape[0], shape[1]})});
    for (const Reason reason : {Reason::no_path, Reason::frozen}) {
      if (parameters.at(name).text() == name_of(reason))
        snapshot.entries_.back().untrained = reason;
    }
  }
  return snapshot;
}

void Snapshot::restore(Graph& graph) const {
  for (const Parameter* parameter : graph.parameters()) {
    counterpart(*this, parameter->name(), parameter->values());
  }
  require_parameter_count(*this, std::ssize(graph.parameters()));
  for (Parameter* parameter : graph.parameters()) {
    copy(counterpart(*this, parameter->name(), parameter->values()), parameter->values());
  }
}

std::string ParameterChange::describe() const {
  if (moved > 0) {
    return fmt::format("{}: {} of {} moved, by up to {:.3g}", quote(name), with_commas(moved),
                       count_of(change.size(), "value"), largest);
  }
  return fmt::format("{} did not move: {}", quote(name),
                     untrained
                         ? name_of(*untrained)
                         : "its gradient was absent in every step, or too small to change it");
}

const ParameterChange& Comparison::operator[](std::string_view name) const {
  return item_named(changes, name);
}

std::string Comparison::describe() const {
  std::string text;
  for (const ParameterChange& change : changes) text += change.describe() + "\n";
  return text;
}

Comparison compare(const Snapshot& before, const Snapshot& after) {
  Comparison result;
  for (const Snapshot::Entry& entry : after.entries()) {
    result.changes.push_back(change_between(counterpart(before, entry.name, entry.values), entry));
  }
  require_parameter_count(before, std::ssize(after.entries()));
  return result;
}

}  // namespace lacuna
