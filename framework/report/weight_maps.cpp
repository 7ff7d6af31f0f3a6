#include <lacuna/core/text.h>
#include <lacuna/report/image_inputs.h>
#include <lacuna/report/report_pictures.h>

#include <fmt/core.h>

#include <algorithm>

namespace lacuna {
namespace {

constexpr Index kMapSide = 64;
constexpr Index kMostMatrices = 12;
constexpr Index kMostImages = 4;
constexpr Index kUnitsOfImage = 7;

struct HeatMap {
  std::string title;
  std::string caption;
  Index rows = 0;
  Index cols = 0;
  bool is_image = false;
  bool is_signed = false;
};

// A cell is a letter from 'a' to 'o' for its level, or '.' if it is exactly zero.
void write_map(const HeatMap& map, FunctionRef<double(Index, Index)> value_at, JsonWriter& json) {
  constexpr double kLevels = 15;
  const Index shrink = ceil_div(std::max(map.rows, map.cols), kMapSide);
  const Index rows = map.is_image ? ceil_div(map.rows, shrink) : std::min(map.rows, kMapSide);
  const Index cols = map.is_image ? ceil_div(map.cols, shrink) : std::min(map.cols, kMapSide);
  std::vector<double> values;
  std::vector<double> sizes;
  for (Index cell = 0; cell < rows * cols; ++cell) {
    const double value = value_at(cell / cols * map.rows / rows, cell % cols * map.cols / cols);
    values.push_back(std::isfinite(value) ? value : 0);
    if (values.back() != 0) sizes.push_back(std::abs(value));
  }
  std::ranges::sort(sizes);
  const double top = sizes.empty() ? 0 : sizes[sizes.size() * 99 / 100];  // outliers saturate
  const auto letter_of = [&](double value) {
    if (value == 0) return '.';
    const double share = map.is_signed ? (value / top + 1) / 2 : std::abs(value) / top;
    return static_cast<char>('a' + static_cast<int>(std::clamp(share * kLevels, 0.0, kLevels - 1)));
  };
  std::string cells(values.size(), '.');
  std::ranges::transform(values, cells.begin(), letter_of);
  json.map([&] {
    json.key("title").text(map.title);
    json.key("caption").text(map.caption);
    json.key("image").value(map.is_image);
    json.key("signed").value(map.is_signed);
    json.key("top").number(top);
    json.key("cols").integer(cols);
    json.key("cells").text(cells);
  });
}

void write_image_maps(const ImageWeights& image, const StartingWeights& start, JsonWriter& json) {
  const Index units = image.along_rows ? start.cols() : start.rows();
  HeatMap map{.title = image.parameter->name(),
              .caption = image.group->name + ", all outputs",
              .rows = image.group->image_shape[0],
              .cols = image.group->image_shape[1],
              .is_image = true};
  const auto change = [&](Index row, Index col, Index unit) {
    const Index pixel = image.first + row * map.cols + col;
    return image.along_rows ? start.change(pixel, unit) : start.change(unit, pixel);
  };
  const auto overall = [&](Index row, Index col) {
    RootMeanSquare size;
    for (Index unit = 0; unit < units; ++unit) size.add(change(row, col, unit));
    return size.value();
  };
  write_map(map, overall, json);
  map.is_signed = true;
  for (Index unit = 0; unit < std::min(units, kUnitsOfImage); ++unit) {
    map.caption = fmt::format("{}, output {}", image.group->name,
                              image.along_rows ? start.col_at(unit) : unit);
    write_map(
        map, [&](Index row, Index col) { return change(row, col, unit); }, json);
  }
}

void write_matrix_map(const ParameterLog& log, JsonWriter& json) {
  const ConstMatrixView values = log.parameter().values();
  const StartingWeights& start = log.start();
  write_map(
      {log.parameter().name(),
       fmt::format("{} × {}", with_commas(values.rows), with_commas(values.cols)), start.rows(),
       start.cols()},
      [&](Index row, Index col) { return start.change(row, col); }, json);
}

}  // namespace

void write_weight_maps(const Diagnostics& diagnostics, JsonWriter& json) {
  std::vector<ImageWeights> images = find_image_weights(diagnostics.trainer().model());
  images.resize(std::min(std::ssize(images), kMostImages));
  std::vector<const ParameterLog*> matrices;
  for (const ParameterLog& log : diagnostics.parameters()) {
    if (log.parameter().name().ends_with("weight")) matrices.push_back(&log);
  }
  json.list([&] {
    for (const ImageWeights& image : images) {
      write_image_maps(image, diagnostics.log_of(*image.parameter).start(), json);
    }
    for_sample(std::ssize(matrices), kMostMatrices, Random(),
               [&](Index i) { write_matrix_map(*matrices[i], json); });
  });
}

}  // namespace lacuna
