#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/model/onnx/inputs.h>

#include <fmt/core.h>

#include <cmath>
#include <limits>
#include <numeric>

namespace lacuna {
namespace {

// Whether rounding to float32 can move a typical value by a thousandth of a deviation.
bool needs_float64(double offset, double scale) {
  using Limits = std::numeric_limits<float>;
  return std::abs(offset) * Limits::epsilon() > 1e-3 * scale || scale < Limits::min() ||
         std::abs(offset) + scale > Limits::max();
}

}  // namespace

OnnxFeatures OnnxInputs::add(const FeatureSchema& group) {
  if (group.type == "numeric") return {.values = add_numbers(group)};
  if (!group.category_starts.empty()) return {.categories = add_categories(group)};
  if (group.steps > 0) return add_sequence(group);
  return {.values = declare(group, OnnxType::float32, {group.width})};
}

OnnxTensor OnnxInputs::declare(const FeatureSchema& group, OnnxType type,
                               const OnnxBuilder::Dims& dims) {
  OnnxTensor input = onnx_->input(group.name, type, dims);
  Value entry = Value::map({{"name", input.name}, {"group", group.name}, {"type", group.type}});
  for (const char* key : {"columns", "radius"}) {
    if (const Value* known = group.encoding.find(key)) entry[key] = *known;
  }
  description_.push_back(std::move(entry));
  return input;
}

OnnxTensor OnnxInputs::add_numbers(const FeatureSchema& group) {
  std::vector<double> offsets;
  std::vector<double> scales;
  std::vector<float> fills;
  std::vector<Index> flagged;
  std::vector<std::string> too_fine;
  for (const Value& column : group.encoding.at("columns").items()) {
    if (column.at("flagged").boolean()) flagged.push_back(std::ssize(offsets));
    const double offset = offsets.emplace_back(column.at("offset").number());
    const double scale = scales.emplace_back(column.at("scale").number());
    fills.push_back(static_cast<float>((column.at("fill").number() - offset) / scale));
    if (needs_float64(offset, scale)) too_fine.push_back(quote(column.at("column").text()));
  }
  if (std::ssize(offsets) + std::ssize(flagged) != group.width) {
    throw InputError(
        fmt::format("the schema of {} has columns that do not fit its width", quote(group.name)));
  }
  if (!options_.float64 && !too_fine.empty()) {
    warnings_.push_back(fmt::format(
        "float32 is too coarse for {}, so predictions may differ; export with --float64",
        list_in_words(too_fine)));
  }

  OnnxBuilder& onnx = *onnx_;
  const OnnxTensor input = declare(group, options_.float64 ? OnnxType::float64 : OnnxType::float32,
                                   {std::ssize(offsets)});
  const OnnxTensor centred =
      onnx.op("Sub", {onnx.cast(input, OnnxType::float64), onnx.doubles(offsets)});
  const OnnxTensor scaled =
      onnx.cast(onnx.op("Div", {centred, onnx.doubles(scales)}), OnnxType::float32);
  const OnnxTensor gaps = onnx.op("IsNaN", {scaled});
  OnnxTensor filled = onnx.op("Where", {gaps, onnx.floats(fills), scaled});
  if (flagged.empty()) return filled;
  return onnx.concat({filled, onnx.take(onnx.cast(gaps, OnnxType::float32), flagged)});
}

OnnxTensor OnnxInputs::add_categories(const FeatureSchema& group) {
  OnnxBuilder& onnx = *onnx_;
  const std::vector<Index>& starts = group.category_starts;
  const OnnxTensor positions = declare(group, OnnxType::int64, {std::ssize(starts) - 1});
  const OnnxTensor chosen =
      onnx.op("Add", {positions, onnx.integers({starts.begin(), starts.end() - 1})});
  // A position outside its column would mean another column's category. One outside the whole
  // group makes the runtime report an error.
  const OnnxTensor is_outside = onnx.op(
      "Or",
      {onnx.op("Less", {positions, onnx.integer(0)}),
       onnx.op("GreaterOrEqual", {chosen, onnx.integers({starts.begin() + 1, starts.end()})})});
  return onnx.op("Where", {is_outside, onnx.integer(group.width), chosen});
}

OnnxFeatures OnnxInputs::add_sequence(const FeatureSchema& group) {
  OnnxBuilder& onnx = *onnx_;
  const OnnxTensor steps =
      declare(group, OnnxType::float32, {group.steps, group.width / group.steps});
  const Value* has_lengths = group.encoding.find("lengths");
  if (has_lengths != nullptr && !has_lengths->boolean()) {
    return {.values = onnx.reshape(steps, {0, group.width})};
  }
  const OnnxTensor lengths = onnx.input(group.name + ".lengths", OnnxType::int64, {});
  description_.push_back(
      Value::map({{"name", lengths.name}, {"group", group.name}, {"type", "lengths"}}));
  std::vector<Index> places(group.steps);
  std::iota(places.begin(), places.end(), 0);
  const OnnxTensor is_real =
      onnx.op("Less", {onnx.integers(places, {group.steps, 1}), onnx.reshape(lengths, {0, 1, 1})});
  const OnnxTensor padded = onnx.op("Where", {is_real, steps, onnx.scalar(0)});
  return {.values = onnx.reshape(padded, {0, group.width}), .lengths = lengths};
}

}  // namespace lacuna
