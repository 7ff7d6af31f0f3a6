#include <lacuna/core/memory_limit.h>
#include <lacuna/core/text.h>
#include <lacuna/train/optimizer.h>
#include <lacuna/train/unit_walk.h>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lacuna {

Optimizer::Optimizer(std::span<Parameter* const> parameters, std::shared_ptr<const UpdateRule> rule,
                     Executor& executor, OptimizerSettings settings)
    : parameters_(parameters.begin(), parameters.end()),
      rule_(std::move(rule)),
      executor_(&executor),
      settings_(settings) {
  const std::vector<Slot> slots = rule_->slots();
  if (slots.size() > UnitStep::kMostSlots) {
    throw InputError(fmt::format("an update rule may have {} slots at most", UnitStep::kMostSlots));
  }
  if (!(settings.clip_norm >= 0 && settings.clip_value >= 0) ||
      !Range::fraction().contains(settings.average)) {
    throw InputError("clip_norm and clip_value must be at least 0, and average from 0 to below 1");
  }
  double weights = 0;
  for (const Parameter* parameter : parameters_)
    weights += static_cast<double>(parameter->values().size());
  const auto copies = static_cast<double>(1 + slots.size() + (settings.average > 0 ? 1 : 0));
  require_memory(weights * copies * sizeof(float), "with the optimizer's slots, the model",
                 "use narrower layers, fewer features, or an optimizer with fewer slots");

  for (const Parameter* parameter : parameters_) {
    ParameterState& state = states_.emplace_back(ParameterState{parameter->layout()});
    state.steps.resize(state.layout.count());
    for (const Slot& slot : slots) {
      Matrix& values = state.slots.emplace_back(state.layout.count(), state.layout.width());
      if (slot.initial != 0) fill(values, slot.initial);
    }
    if (settings.average > 0) state.average.assign(parameter->values());
  }
}

void Optimizer::check(std::span<const Gradient> gradients) const {
  if (gradients.size() != parameters_.size()) {
    throw InputError(fmt::format("the optimizer has {}, but was given {}",
                                 count_of(std::ssize(parameters_), "parameter"),
                                 count_of(std::ssize(gradients), "gradient")));
  }
  for (std::size_t i = 0; i < gradients.size(); ++i) {
    if (gradients[i].is_absent()) continue;
    const UnitLayout given = gradients[i].layout();
    const UnitLayout own = states_[i].layout;
    if (given.rows != own.rows || given.cols != own.cols) {
      throw InputError(fmt::format("{} is [{}, {}], but its gradient is [{}, {}]",
                                   quote(parameters_[i]->name()), own.rows, own.cols, given.rows,
                                   given.cols));
    }
    if (gradients[i].is_rows() && given.units != own.units) {
      throw InputError(fmt::format(
          "the gradient of {} is cut into other units than the parameter was when the optimizer "
          "was made; give the Parameter its Units, or call Graph::minimize first",
          quote(parameters_[i]->name())));
    }
  }
}

bool Optimizer::steps_on_zeros(Index tensor, const Gradient& gradient) const {
  return settings_.absent == WhenAbsent::zero && !parameters_[tensor]->frozen &&
         !gradient.is_dense() && depends_on_batch(gradient.reason());
}

StepResult Optimizer::step(std::span<Gradient> gradients, double lr_factor) {
  check(gradients);
  for (std::size_t i = 0; i < gradients.size(); ++i) {
    if (parameters_[i]->frozen && gradients[i]) {
      gradients[i] = Gradient::absent({Reason::frozen, parameters_[i]->name()});
    }
  }
  StepResult result{.norm = norm_.measure(gradients, *executor_)};
  for (std::size_t i = 0; i < gradients.size(); ++i) {
    if (std::isfinite(norm_.norms()[i])) continue;
    throw NonFinite(
        fmt::format("step {}: the gradient of {} is not finite; lower the learning "
                    "rate, or look for extreme features and labels",
                    steps_ + 1, quote(parameters_[i]->name())));
  }
  if (result.norm && settings_.clip_norm > 0) {
    result.clipped = *result.norm > settings_.clip_norm;
    clip_to_norm(gradients, *result.norm, settings_.clip_norm);
  }

  pieces_.clear();
  for (Index i = 0; i < std::ssize(gradients); ++i) {
    const Gradient& gradient = gradients[i];
    const UnitLayout layout = states_[i].layout;
    const bool every_unit = gradient.is_dense() || steps_on_zeros(i, gradient);
    if (!every_unit && gradient.is_absent()) continue;
    if (layout.units == Units::tensor && !gradient.is_rows()) {
      ++states_[i].steps.front();  // here, because many pieces share this one unit
      pieces_.add(i, layout.size(), 1);
    } else {
      const Index units = every_unit ? layout.count() : std::ssize(gradient.row_values().units());
      pieces_.add(i, units, layout.width());
    }
  }
  if (pieces_.all().empty()) return result;
  pieces_.run(*executor_, [&](Index index, Worker& worker) {
    const Pieces::Piece& piece = pieces_.all()[index];
    update(piece, gradients[piece.tensor], lr_factor, worker);
  });
  ++steps_;
  result.stepped = true;
  return result;
}

void Optimizer::update(const Pieces::Piece& piece, const Gradient& gradient, double lr_factor,
                       Worker& worker) {
  ParameterState& state = states_[piece.tensor];
  UnitWalk walk(*parameters_[piece.tensor], state, *rule_, settings_, gradient, lr_factor, worker);
  if (state.layout.units == Units::tensor && !gradient.is_rows()) {
    walk.update_stretch(piece.begin, piece.end);
  } else if (gradient.is_rows() && !steps_on_zeros(piece.tensor, gradient)) {
    walk.update_present(piece.begin, piece.end);
  } else {
    walk.update_every(piece.begin, piece.end);
  }
}

const ParameterState& Optimizer::state(const Parameter& parameter) const {
  const auto found = std::ranges::find(parameters_, &parameter);
  if (found == parameters_.end()) {
    throw InputError(quote(parameter.name()) + " is not one of this optimizer's parameters");
  }
  return states_[found - parameters_.begin()];
}

void Optimizer::swap_averages() {
  for (std::size_t i = 0; settings_.average > 0 && i < states_.size(); ++i) {
    parameters_[i]->swap_values(states_[i].average);
  }
}

void Optimizer::archive(Archive& archive) {
  const std::vector<Slot> slots = rule_->slots();
  archive.number("optimizer/steps", steps_);
  for (std::size_t i = 0; i < states_.size(); ++i) {
    const std::string& name = parameters_[i]->name();
    const MatrixView weights = parameters_[i]->values();
    archive.array("weights/" + name, std::span(weights.data, weights.size()));
    archive.array("steps/" + name, states_[i].steps);
    for (std::size_t slot = 0; slot < slots.size(); ++slot) {
      archive.array(fmt::format("slots/{}/{}", slots[slot].name, name),
                    states_[i].slots[slot].values());
    }
    if (settings_.average > 0) archive.array("average/" + name, states_[i].average.values());
  }
}

}  // namespace lacuna
