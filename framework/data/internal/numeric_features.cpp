#include <lacuna/compute/executor.h>
#include <lacuna/core/memory_limit.h>
#include <lacuna/core/text.h>
#include <lacuna/data/internal/column_features.h>
#include <lacuna/data/internal/words.h>

#include <fmt/core.h>

#include <cmath>
#include <limits>

namespace lacuna::data {
namespace {

constexpr Index kNumericShardRows = 1024;
constexpr std::string_view kStrayWordAdvice =
    "if the column is not numeric, list it in a categorical group or in `data.ignore`";

// Sums of deviations from the first value, which keep their precision under any offset.
struct Moments {
  double count = 0;
  double origin = 0;
  double sum = 0;
  double squares = 0;

  void add(double value) {
    if (count++ == 0) origin = value;
    sum += value - origin;
    squares += (value - origin) * (value - origin);
  }
  void merge(const Moments& other) {
    if (count == 0) origin = other.origin;
    const double shift = other.origin - origin;
    squares += other.squares + shift * (2 * other.sum + other.count * shift);
    sum += other.sum + other.count * shift;
    count += other.count;
  }
  double mean() const { return count == 0 ? 0 : origin + sum / count; }
  double deviation() const {
    return count == 0 ? 0 : std::sqrt(std::max(0.0, (squares - sum * sum / count) / count));
  }
};

struct NumericColumn {
  Index col;
  bool is_truth;  // true and false are 1 and 0 here, and stray words elsewhere

  double read(const Sheet& sheet, Index row) const {
    if (!is_truth) return sheet.number(row, col, kStrayWordAdvice);
    const std::string_view text = without_zero_fraction(sheet.table().cell(row, col));
    const auto truth = text == "0" || text == "1" ? text == "1" : parse_truth(text);
    if (!truth) sheet.reject(row, col, "true or false, like the column's first value");
    return *truth ? 1 : 0;
  }
};

struct Scaler : NumericColumn {
  double offset;
  double scale;
  double fill;
  Index flag;  // the output that marks a gap, or -1
};

bool starts_with_truth(const Frame& frame, Index col) {
  for (Index at = 0; at < frame.size(); ++at) {
    if (!frame.is_missing(at, col)) return parse_truth(frame.text(at, col)).has_value();
  }
  return false;
}

// Calls `body(shard, position)` for every row of the frame.
template <class Body>
void for_each_sharded_row(const Frame& frame, Executor& executor, const Body& body) {
  executor.for_each(ceil_div(frame.size(), kNumericShardRows), [&](Index shard, Worker&) {
    const Index end = std::min(frame.size(), (shard + 1) * kNumericShardRows);
    for (Index at = shard * kNumericShardRows; at < end; ++at) body(shard, at);
  });
}

}  // namespace

void fit_numeric(const GroupConfig& config, const Frame& training, Executor& executor,
                 FeatureSchema& group) {
  std::vector<NumericColumn> cols;
  cols.reserve(config.columns.size());
  for (const auto& column : config.columns) {
    const Index col = training.sheet.column(column.column);
    cols.push_back({col, starts_with_truth(training, col)});
  }
  std::vector shards(ceil_div(training.size(), kNumericShardRows),
                     std::vector<Moments>(cols.size()));
  for_each_sharded_row(training, executor, [&](Index shard, Index at) {
    for (std::size_t i = 0; i < cols.size(); ++i) {
      if (training.is_missing(at, cols[i].col)) continue;
      shards[shard][i].add(cols[i].read(training.sheet, training.rows[at]));
    }
  });

  Value columns = Value::list();
  for (std::size_t i = 0; i < cols.size(); ++i) {
    Moments total;
    for (const auto& shard : shards) total.merge(shard[i]);
    const bool standardize = config.columns[i].standardize;
    const bool flagged = total.count < static_cast<double>(training.size());
    columns.push_back(
        Value::map({{"column", config.columns[i].column},
                    {"offset", standardize ? total.mean() : 0.0},
                    {"scale", standardize && total.deviation() > 0 ? total.deviation() : 1.0},
                    {"fill", total.mean()},
                    {"flagged", flagged},
                    {"truth", cols[i].is_truth}}));
    group.width += flagged ? 2 : 1;
  }
  group.encoding["columns"] = std::move(columns);
}

Matrix encode_numeric(const FeatureSchema& group, const Frame& frame, Executor& executor,
                      Notices& notices) {
  const auto columns = group.encoding.at("columns").items();
  std::vector<Scaler> scalers;
  Index width = std::ssize(columns);
  for (const Value& column : columns) {
    scalers.push_back(
        {{frame.sheet.column(column.at("column").text()), column.at("truth").boolean()},
         column.at("offset").number(),
         column.at("scale").number(),
         column.at("fill").number(),
         column.at("flagged").boolean() ? width++ : -1});
  }
  require_width(group, width);
  require_memory(4.0 * static_cast<double>(frame.size()) * static_cast<double>(width),
                 "the feature group " + quote(group.name), "give it as a .npy matrix");

  Matrix values(frame.size(), width);
  std::vector<std::vector<Index>> new_gaps(ceil_div(frame.size(), kNumericShardRows));
  for_each_sharded_row(frame, executor, [&](Index shard, Index at) {
    for (Index i = 0; i < std::ssize(scalers); ++i) {
      const Scaler& scaler = scalers[i];
      double value = scaler.fill;
      if (!frame.is_missing(at, scaler.col)) {
        value = scaler.read(frame.sheet, frame.rows[at]);
      } else if (scaler.flag >= 0) {
        values(at, scaler.flag) = 1;
      } else if (frame.rows[at] != kNoRow &&
                 (new_gaps[shard].empty() || new_gaps[shard].back() / width != at)) {
        new_gaps[shard].push_back(at * width + i);
      }
      value = (value - scaler.offset) / scaler.scale;
      if (!(std::abs(value) <= std::numeric_limits<float>::max())) {
        frame.sheet.fail(std::max<Index>(frame.rows[at], 0), scaler.col,
                         "too far from the training values to fit in float32");
      }
      values(at, i) = static_cast<float>(value);
    }
  });
  for (const auto& shard : new_gaps) {
    for (const Index gap : shard) {
      notices.count("columns that had no gaps in training have some, which get the mean",
                    quote(columns[gap % width].at("column").text()));
    }
  }
  return values;
}

}  // namespace lacuna::data
