#include <lacuna/compute/executor.h>
#include <lacuna/core/memory_limit.h>
#include <lacuna/core/text.h>
#include <lacuna/data/internal/column_features.h>
#include <lacuna/data/internal/words.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace lacuna::data {
namespace {

constexpr Index kNumericShardRows = 1024;
constexpr Index kNoFlag = -1;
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

struct Scaler {
  double offset;
  double scale;
  double fill;
  Index flag;  // the output that marks a gap
};

bool starts_with_truth(const Frame& frame, Index col) {
  for (Index at = 0; at < frame.size(); ++at) {
    if (!frame.is_missing(at, col)) return parse_truth(frame.text(at, col)).has_value();
  }
  return false;
}

// Some columns of a frame, parsed once and in full precision, with NaN for a gap.
class NumericCells {
 public:
  NumericCells(const Frame& frame, std::vector<NumericColumn> columns, Executor& executor)
      : frame_(frame),
        columns_(std::move(columns)),
        shards_(ceil_div(frame.size(), kNumericShardRows)) {
    require_memory(16 * static_cast<double>(frame.size()) * static_cast<double>(columns_.size()),
                   "encoding the numbers of " + frame.sheet.table().path(),
                   "give them as a .npy matrix");
    for_each_row(executor, [&](Index shard, Index at) {
      shards_[shard].reserve(kNumericShardRows * columns_.size());
      for (const NumericColumn& column : columns_) {
        shards_[shard].push_back(frame.is_missing(at, column.col)
                                     ? std::nan("")
                                     : column.read(frame.sheet, frame.rows[at]));
      }
    });
  }

  std::vector<Moments> moments(std::span<const Index> rows) const {
    std::vector<Moments> moments(columns_.size());
    for (const Index at : rows) {
      const double* values = row(at);
      for (std::size_t i = 0; i < moments.size(); ++i) {
        if (!std::isnan(values[i])) moments[i].add(values[i]);
      }
    }
    return moments;
  }

  Matrix scaled(const FeatureSchema& group, Executor& executor, Notices& notices) const {
    const std::vector<Scaler> scalers = scalers_of(group);
    Matrix outputs(frame_.size(), group.width);
    std::vector<std::optional<Index>> new_gaps(frame_.size());  // a column, for each row
    for_each_row(executor, [&](Index, Index at) {
      const double* values = row(at);
      for (Index i = 0; i < std::ssize(scalers); ++i) {
        const Scaler& scaler = scalers[i];
        const bool is_gap = std::isnan(values[i]);
        if (is_gap && scaler.flag != kNoFlag) outputs(at, scaler.flag) = 1;
        if (is_gap && scaler.flag == kNoFlag) new_gaps[at] = columns_[i].col;
        const double output = ((is_gap ? scaler.fill : values[i]) - scaler.offset) / scaler.scale;
        if (!is_gap && !(std::abs(output) <= std::numeric_limits<float>::max())) {
          frame_.sheet.fail(frame_.rows[at], columns_[i].col,
                            "too far from the training values to fit in float32");
        }
        outputs(at, i) = static_cast<float>(output);
      }
    });
    for (const auto& col : new_gaps) {
      if (!col) continue;
      notices.count("columns that had no gaps in training have some, which get the mean",
                    quote(frame_.sheet.table().names()[*col]));
    }
    return outputs;
  }

 private:
  static std::vector<Scaler> scalers_of(const FeatureSchema& group) {
    const Value& columns = group.encoding.at("columns");
    std::vector<Scaler> scalers;
    Index width = columns.size();
    for (const Value& column : columns.items()) {
      scalers.push_back({column.at("offset").number(), column.at("scale").number(),
                         column.at("fill").number(),
                         column.at("flagged").boolean() ? width++ : kNoFlag});
    }
    require_width(group, width);
    return scalers;
  }

  template <class Body>
  void for_each_row(Executor& executor, const Body& body) const {
    executor.for_each(std::ssize(shards_), [&](Index shard, Worker&) {
      const Index end = std::min(frame_.size(), (shard + 1) * kNumericShardRows);
      for (Index at = shard * kNumericShardRows; at < end; ++at) body(shard, at);
    });
  }

  const double* row(Index at) const {
    return shards_[at / kNumericShardRows].data() + at % kNumericShardRows * std::ssize(columns_);
  }

  Frame frame_;
  std::vector<NumericColumn> columns_;
  std::vector<std::vector<double>> shards_;
};

}  // namespace

Matrix fit_and_encode_numeric(const GroupConfig& config, const Frame& frame,
                              std::span<const Index> training, Executor& executor, Notices& notices,
                              FeatureSchema& group) {
  std::vector<NumericColumn> columns;
  for (const FeatureColumn& column : config.columns) {
    const Index col = frame.sheet.column(column.column);
    columns.push_back({col, starts_with_truth(frame, col)});
  }
  const NumericCells cells(frame, columns, executor);
  const std::vector<Moments> moments = cells.moments(training);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const bool standardize = config.columns[i].standardize;
    const bool flagged = moments[i].count < static_cast<double>(training.size());
    const double deviation = moments[i].deviation();
    group.encoding["columns"].push_back(
        Value::map({{"column", config.columns[i].column},
                    {"offset", standardize ? moments[i].mean() : 0.0},
                    {"scale", standardize && deviation > 0 ? deviation : 1.0},
                    {"fill", moments[i].mean()},
                    {"flagged", flagged},
                    {"truth", columns[i].is_truth}}));
    group.width += flagged ? 2 : 1;
  }
  return cells.scaled(group, executor, notices);
}

Matrix encode_numeric(const FeatureSchema& group, const Frame& frame, Executor& executor,
                      Notices& notices) {
  std::vector<NumericColumn> columns;
  for (const Value& column : group.encoding.at("columns").items()) {
    columns.push_back(
        {frame.sheet.column(column.at("column").text()), column.at("truth").boolean()});
  }
  return NumericCells(frame, std::move(columns), executor).scaled(group, executor, notices);
}

}  // namespace lacuna::data
