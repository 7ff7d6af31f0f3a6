#include <lacuna/compute/prefetch.h>
#include <lacuna/train/unit_walk.h>

#include <algorithm>
#include <limits>

namespace lacuna {
namespace {

enum Scratch { kGradientScratch, kWeightScratch, kZeroScratch };

}  // namespace

UnitWalk::UnitWalk(Parameter& parameter, ParameterState& state, const UpdateRule& rule,
                   const OptimizerSettings& settings, const Gradient& gradient, double lr_factor,
                   Worker& worker)
    : weights_(parameter.values().data),
      state_(state),
      rule_(rule),
      average_decay_(settings.average),
      gradient_(gradient),
      worker_(worker),
      step_{.lr = rule.lr() * lr_factor * parameter.lr_scale,
            .weight_decay = parameter.weight_decay.value_or(rule.weight_decay()),
            .isa = worker.isa(),
            .gradient_scale = gradient.scale(),
            .gradient_limit = settings.clip_value > 0 ? static_cast<float>(settings.clip_value)
                                                      : std::numeric_limits<float>::infinity()} {}

const float* UnitWalk::zeros(Index size) {
  const MatrixView buffer = worker_.scratch(kZeroScratch, 1, size);
  fill(buffer, 0);
  return buffer.data;
}

void UnitWalk::update_stretch(Index begin, Index end) {
  const Index size = end - begin;
  step_.step = state_.steps.front();
  apply(begin, {weights_ + begin, size, 1},
        {average_decay_ > 0 ? state_.average.data() + begin : nullptr, size, 1},
        gradient_ ? gradient_.dense_values().data + begin : zeros(size));
}

void UnitWalk::update_present(Index begin, Index end) {
  const GradientRows& rows = gradient_.row_values();
  const std::span<const Id> units = rows.units();
  float* scratch = worker_.scratch(kGradientScratch, 1, state_.layout.width()).data;
  const Index width = state_.layout.width();
  const Index ahead = prefetch_distance(width);
  for (Index k = begin; k < end; ++k) {
    if (k + ahead < end && state_.layout.contiguous()) {
      const Index next = units[k + ahead];
      __builtin_prefetch(&state_.steps[next]);
      prefetch_row(weights_ + next * width, width);
      for (const Matrix& slot : state_.slots) prefetch_row(slot.row(next), width);
    }
    update_unit(units[k], rows.row(k, scratch, worker_.kernels()));
  }
}

void UnitWalk::update_every(Index begin, Index end) {
  const UnitLayout layout = state_.layout;
  float* scratch = worker_.scratch(kGradientScratch, 1, layout.width()).data;
  if (gradient_.is_dense()) {
    for (Index unit = begin; unit < end; ++unit) {
      const ConstMatrixView values = layout.unit(gradient_.dense_values().data, unit);
      if (!layout.contiguous()) copy(values, {scratch, values.rows, 1});
      update_unit(unit, layout.contiguous() ? values.data : scratch);
    }
    return;
  }
  const float* zero = zeros(layout.width());
  const std::span<const Id> units =
      gradient_ ? gradient_.row_values().units() : std::span<const Id>();
  Index k = std::ranges::lower_bound(units, begin) - units.begin();
  for (Index unit = begin; unit < end; ++unit) {
    const bool present = k < std::ssize(units) && units[k] == unit;
    update_unit(unit, present ? gradient_.row_values().row(k++, scratch, worker_.kernels()) : zero);
  }
}

void UnitWalk::update_unit(Index unit, const float* gradient) {
  const UnitLayout layout = state_.layout;
  step_.step = ++state_.steps[unit];
  apply(unit * layout.width(), layout.unit(weights_, unit),
        average_decay_ > 0 ? layout.unit(state_.average.data(), unit) : MatrixView(), gradient);
}

// `weights` and `average` are single columns, whose values need not lie side by side.
void UnitWalk::apply(Index first_slot_value, MatrixView weights, MatrixView average,
                     const float* gradient) {
  const bool strided = weights.stride != 1;
  const MatrixView packed = strided ? worker_.scratch(kWeightScratch, weights.rows, 1) : weights;
  if (strided) copy(weights, packed);
  step_.size = weights.rows;
  step_.weights = packed.data;
  step_.gradient = gradient;
  for (std::size_t slot = 0; slot < state_.slots.size(); ++slot) {
    step_.slots[slot] = state_.slots[slot].data() + first_slot_value;
  }
  rule_.update(step_);
  if (strided) copy(packed, weights);
  if (average_decay_ == 0) return;

  // Corrected for bias like Adam's moments, so a rare unit's average forgets its initial weights.
  const auto rate = static_cast<float>((1 - average_decay_) / (1 - step_.power(average_decay_)));
  if (strided) {
    for (Index i = 0; i < weights.rows; ++i)
      average(i, 0) += rate * (weights(i, 0) - average(i, 0));
  } else {
    simd::for_each(step_.isa, weights.rows, [rate, mean = average.data, w = weights.data](Index i) {
      mean[i] += rate * (w[i] - mean[i]);
    });
  }
}

}  // namespace lacuna
