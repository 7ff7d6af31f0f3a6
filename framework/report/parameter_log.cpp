#include <lacuna/report/parameter_log.h>

#include <algorithm>

namespace lacuna {
namespace {

constexpr Index kProbedWeights = 128;
constexpr Index kStepsBetweenProbes = 64;

}  // namespace

ParameterLog::ParameterLog(const Parameter& parameter, StartingWeights::Coverage coverage)
    : parameter_(&parameter), start_(parameter, coverage), probe_(kProbedWeights) {}

void ParameterLog::before_update(const Gradient& gradient) {
  probe_.clear();
  if (gradient.is_absent() || steps_.present_steps % kStepsBetweenProbes != 0) return;
  probe_.watch(*parameter_, gradient, kProbedWeights, Random(steps_.present_steps));
}

void ParameterLog::after_update(const Gradient& gradient, double norm) {
  if (gradient.is_absent()) {
    ++steps_.absent(gradient.reason());
    return;
  }
  const auto values = static_cast<double>(
      gradient.is_dense() ? parameter_->values().size()
                          : std::ssize(gradient.row_values().units()) * gradient.layout().width());
  ++steps_.present_steps;
  present_values_.add(values);
  norm_.add(norm);
  if (values > 0) gradient_.add(norm / std::sqrt(values));
  if (probe_.size() > 0) update_.add(probe_.change(0, probe_.size()));
}

void ParameterLog::archive(Archive& archive) {
  const std::string prefix = "diagnostics/parameters/" + parameter_->name();
  start_.archive(archive, prefix + "/start");
  archive.number(prefix + "/present", steps_.present_steps);
  archive.array(prefix + "/absent", steps_.absent_steps);
  norm_.archive(archive, prefix + "/norm");
  gradient_.archive(archive, prefix + "/gradient");
  update_.archive(archive, prefix + "/update");
  present_values_.archive(archive, prefix + "/values");
}

ParameterDiagnosis ParameterLog::diagnose(const ParameterState& state) const {
  RootMeanSquare initial;
  for (Index row = 0; row < start_.rows(); ++row) {
    for (Index col = 0; col < start_.cols(); ++col) initial.add(start_.start(row, col));
  }
  ParameterDiagnosis result{.name = parameter_->name(),
                            .rows = state.layout.rows,
                            .cols = state.layout.cols,
                            .is_held = parameter_->lr_scale == 0,
                            .activity = steps_,
                            .initial_size = initial.value(),
                            .gradient_norm = norm_.mean(),
                            .units = state.layout.count(),
                            .units_never_stepped = std::ranges::count(state.steps, 0)};
  result.activity.moved = start_.moved(0, start_.rows());
  result.activity.gradient = gradient_.mean();
  result.activity.update = update_.mean();
  if (const std::optional<double> values = present_values_.mean()) {
    result.present_share = *values / static_cast<double>(state.layout.size());
  }
  return result;
}

}  // namespace lacuna
