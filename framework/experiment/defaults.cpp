// The tuned defaults. docs/results.md gives these rules as a table, with what they score.
#include <lacuna/experiment/defaults.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace lacuna {
namespace {

struct TunedSections {
  Value trunk;
  Value optimizer;
  Index epochs_without_validation;
};

// Keeps the resolved config readable.
double to_two_digits(double number) {
  const double scale = std::pow(10, 1 - std::floor(std::log10(number)));
  return std::round(number * scale) / scale;
}

// The wanted width, or less if the first layer would be huge.
Index first_width(const DataProfile& data, Index wanted) {
  constexpr Index kMostWeights = Index{1} << 24;
  const auto affordable =
      static_cast<Index>(std::bit_floor<std::size_t>(kMostWeights / data.inputs));
  return std::clamp<Index>(affordable, 32, wanted);
}

// Classes on rare inputs overfit at once, so they take heavy dropout. A large eps keeps Adam from
// giving a rarely seen input steps as large as a common one's; it follows the size of the gradient,
// which grows with the labels in a row.
TunedSections for_classes_on_rare_inputs(const DataProfile& data) {
  const Index width = first_width(data, 1024);
  const double dropout = width >= 1024 ? 0.8 : (width >= 256 ? 0.7 : 0.4);
  return {Value::map({{"type", "mlp"},
                      {"hidden", Value::list({width})},
                      {"dropout", dropout},
                      {"input_dropout", 0.2}}),
          Value::map({{"type", "adam"},
                      {"lr", 0.01},
                      {"weight_decay", 3e-4},
                      {"eps", to_two_digits(0.002 * std::pow(data.labels_per_row, 0.7))}}),
          15};
}

// Numbers suffer from the noise of dropout, and do better with weight decay.
TunedSections for_numbers_on_rare_inputs(const DataProfile& data) {
  return {
      Value::map(
          {{"type", "mlp"}, {"hidden", Value::list({first_width(data, 512)})}, {"dropout", 0.1}}),
      Value::map({{"type", "adam"}, {"lr", 1.5e-3}, {"weight_decay", 1.5e-3}}), 12};
}

TunedSections for_dense_inputs(const DataProfile& data) {
  const Index width = data.training_rows < 2000 ? 128 : 256;
  const Value mlp = Value::map({{"type", "mlp"},
                                {"hidden", Value::list({first_width(data, width), width})},
                                {"activation", "gelu"},
                                {"dropout", 0.2}});
  return {data.has_sequence ? Value::map({{"type", "sequence"}}) : mlp,
          Value::map({{"type", "adamw"}, {"lr", 2e-3}, {"weight_decay", 0.1}}), 25};
}

TunedSections tuned_for(const DataProfile& data) {
  if (!data.has_rare_inputs) return for_dense_inputs(data);
  return data.real_share > 0.25 ? for_numbers_on_rare_inputs(data)
                                : for_classes_on_rare_inputs(data);
}

bool asks_for_linear_model(Options& trunk) {
  return !trunk.has("type") && trunk.has("hidden") &&
         trunk.integers("hidden", {}, "widths of the layers", Range::at_least(1)).empty();
}

void fill_unless_typed(Options& section, const Value& defaults) {
  if (section.has("type")) return;
  for (Index i = 0; i < defaults.size(); ++i)
    section.set_default(defaults.keys()[i], defaults.items()[i]);
}

}  // namespace

void apply_tuned_defaults(const DataProfile& data, Options& trunk, Options& optimizer,
                          Options& training) {
  const Index rows = data.training_rows;
  const Index batch_size = rows < 2000 ? 32 : (rows < 100'000 ? 128 : 512);
  const Index steps_per_epoch = ceil_div(rows, batch_size);
  TunedSections tuned = tuned_for(data);
  // Averaging over about an epoch does what a decaying rate would, without knowing the run's
  // length.
  const Index horizon = std::clamp<Index>(steps_per_epoch, 10, 50);
  tuned.optimizer["average"] = std::round(100 - 100 / static_cast<double>(horizon)) / 100;
  if (asks_for_linear_model(trunk)) tuned.trunk = Value::map({{"type", "mlp"}});
  fill_unless_typed(trunk, tuned.trunk);
  fill_unless_typed(optimizer, tuned.optimizer);

  const Index most_epochs =
      std::clamp<Index>(10'000'000 / rows, 10, data.has_rare_inputs ? 60 : 200);
  training.set_default("batch_size", batch_size);
  training.set_default("epochs", data.has_validation
                                     ? most_epochs
                                     : std::min(most_epochs, tuned.epochs_without_validation));
  training.set_default("patience", std::clamp<Index>(500 / steps_per_epoch, 4, 20));
}

}  // namespace lacuna
