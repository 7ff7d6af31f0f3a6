#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/losses/class_weights.h>

#include <fmt/core.h>

#include <algorithm>

namespace lacuna {
namespace {

std::vector<double> balanced_weights(const TaskLabels& labels, Index classes) {
  std::vector<double> weights(classes);
  for (const float label : labels.values) weights.at(static_cast<std::size_t>(label)) += 1;
  const double even_count = static_cast<double>(labels.size()) /
                            static_cast<double>(classes - std::ranges::count(weights, 0.0));
  for (double& weight : weights) weight = weight > 0 ? even_count / weight : 1;
  return weights;
}

}  // namespace

ClassWeights::ClassWeights(Options& options) {
  constexpr std::string_view kKey = "class_weights";
  const Value given = options.raw(kKey, "a list, a map by class name, or auto to balance them");
  place_ = options.where(kKey);
  balanced_ = given == Value("auto");
  if (given.is_null() || balanced_) return;
  if (given.size() == 0) {
    options.fail(kKey, "expected auto, a list such as [1, 5] or a map such as {rare: 5}, found " +
                           (given.is_scalar() ? given.describe() : "an empty one"));
  }
  names_ = given.keys();
  for (const Value& item : given.items()) {
    if (item.kind() != Value::Kind::number || !Range::positive().contains(item.number())) {
      options.fail(kKey, "expected weights above 0, found " + item.describe());
    }
    weights_.push_back(item.number());
  }
}

std::vector<double> ClassWeights::fit(const Task& task, const TaskLabels& labels) const {
  if (balanced_) return balanced_weights(labels, task.outputs);
  std::vector<double> weights(task.outputs, 1);
  if (weights_.empty() || task.classes.empty()) return weights;
  if (names_.empty() && weights_.size() != task.classes.size()) {
    throw InputError(fmt::format(
        "{}: found {}, but {} has {}: {}", place_, count_of(std::ssize(weights_), "weight"),
        quote(task.name), count_of(task.outputs, "class", "classes"), list_in_words(task.classes)));
  }
  if (names_.empty()) return weights_;
  for (std::size_t i = 0; i < names_.size(); ++i) {
    const auto found = std::ranges::find(task.classes, names_[i]);
    if (found == task.classes.end()) {
      throw InputError(fmt::format("{}: {} has no class {}; {}", place_, quote(task.name),
                                   quote(names_[i]), suggest(names_[i], task.classes)));
    }
    weights[found - task.classes.begin()] = weights_[i];
  }
  return weights;
}

}  // namespace lacuna
