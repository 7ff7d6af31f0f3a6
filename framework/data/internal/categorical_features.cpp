#include <lacuna/compute/executor.h>
#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/data/internal/column_features.h>
#include <lacuna/data/internal/hasher.h>
#include <lacuna/data/internal/words.h>

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <unordered_map>

namespace lacuna::data {
namespace {

// One spelling for those that a spreadsheet or pandas turns into each other. A gap is "".
std::string_view category_of(std::string_view text) {
  for (const std::string_view word : {"true", "false", "yes", "no"}) {
    if (word.size() == text.size() && same_ignoring_case(text, word)) return word;
  }
  return without_zero_fraction(text);
}

std::vector<std::string> vocabulary_of(const Frame& training, Index col, Index min_count) {
  std::unordered_map<std::string_view, Index> counts;
  for (Index at = 0; at < training.size(); ++at) ++counts[category_of(training.text(at, col))];
  std::vector<std::string> categories;
  for (const auto& [category, count] : counts) {
    if (count >= min_count) categories.emplace_back(category);
  }
  std::ranges::sort(categories);
  return categories;
}

// Turns one column's categories into positions among that column's inputs.
class CategoryCoder {
 public:
  explicit CategoryCoder(const Value& column) {
    if (const Value* hash = column.find("hash")) {
      buckets_ = std::clamp<Index>(hash->integer(), 1, std::numeric_limits<Id>::max());
    } else {
      categories_ = column.at("categories").items();
      expects_unseen_ = column.at("min_count").integer() > 1;
    }
  }

  Index width() const { return buckets_ > 0 ? buckets_ : std::ssize(categories_) + 1; }
  bool is_surprise(Index code) const { return code == 0 && buckets_ == 0 && !expects_unseen_; }

  Index code(std::string_view category) const {
    if (buckets_ > 0) {
      return static_cast<Index>(XXH64(category.data(), category.size(), 0) %
                                static_cast<std::uint64_t>(buckets_));
    }
    const auto text = [](const Value& value) -> std::string_view { return value.text(); };
    const auto found = std::ranges::lower_bound(categories_, category, {}, text);
    return found != categories_.end() && found->text() == category ? found - categories_.begin() + 1
                                                                   : 0;
  }

 private:
  std::span<const Value> categories_;
  Index buckets_ = 0;
  bool expects_unseen_ = false;
};

}  // namespace

void fit_categorical(const GroupConfig& config, const Frame& training, Executor& executor,
                     Notices& notices, FeatureSchema& group) {
  std::vector<Value> columns(config.columns.size());
  executor.for_each(std::ssize(columns), [&](Index i, Worker&) {
    const FeatureColumn& column = config.columns[i];
    columns[i]["column"] = column.column;
    if (column.hash > 0) {
      columns[i]["hash"] = column.hash;
      return;
    }
    columns[i]["min_count"] = column.min_count;
    columns[i]["categories"] =
        vocabulary_of(training, training.sheet.column(column.column), column.min_count);
  });
  group.sparse = true;
  group.embedding = config.embedding;
  group.category_starts = {0};
  for (const Value& column : columns) {
    group.width += CategoryCoder(column).width();
    group.category_starts.push_back(group.width);
    const Value* categories = column.find("categories");
    if (const auto pair = find_look_alikes(categories != nullptr ? categories->texts()
                                                                 : std::vector<std::string>())) {
      notices.add(fmt::format("column {} has both {} and {}, which count as different categories",
                              quote(column.at("column").text()), quote(pair->first),
                              quote(pair->second)));
    }
  }
  if (group.width > std::numeric_limits<Id>::max()) {
    throw InputError(fmt::format("{}: {} inputs are too many; use fewer `hash` buckets",
                                 config.where, with_commas(group.width)));
  }
  group.encoding["columns"] = columns;
}

SparseMatrix encode_categorical(const FeatureSchema& group, const Frame& frame, Executor& executor,
                                Notices& notices) {
  const std::vector<std::string> names = column_names(group);
  const std::vector<Index> cols = frame.sheet.columns(names);
  const Index count = std::ssize(cols);
  std::vector<CategoryCoder> coders;
  std::vector<Index> starts{0};
  for (const Value& column : group.encoding.at("columns").items()) {
    starts.push_back(starts.back() + coders.emplace_back(column).width());
  }
  require_width(group, starts.back());

  SparseMatrix one_hot{.cols = group.width};
  one_hot.columns.resize(frame.size() * count);
  one_hot.values.assign(frame.size() * count, 1);
  for (Index at = 1; at <= frame.size(); ++at) one_hot.starts.push_back(at * count);
  executor.for_ranges(frame.size(), 100 * count, [&](Index begin, Index end, Worker&) {
    for (Index entry = begin * count; entry < end * count; ++entry) {
      const Index i = entry % count;
      const Index code = coders[i].code(category_of(frame.text(entry / count, cols[i])));
      one_hot.columns[entry] = static_cast<Id>(starts[i] + code);
    }
  });

  for (Index i = 0; i < count; ++i) {
    const std::string what =
        fmt::format("column {} has categories that training did not see", quote(names[i]));
    for (Index at = 0; at < frame.size(); ++at) {
      if (coders[i].is_surprise(one_hot.columns[at * count + i] - starts[i])) {
        notices.count(what,
                      frame.is_missing(at, cols[i]) ? "a gap" : quote(frame.text(at, cols[i])));
      }
    }
  }
  return one_hot;
}

}  // namespace lacuna::data
