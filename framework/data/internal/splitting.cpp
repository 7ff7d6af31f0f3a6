#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/data/internal/dates.h>
#include <lacuna/data/internal/splitting.h>
#include <lacuna/data/internal/words.h>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

namespace lacuna::data {
namespace {

// The fold, group or time of each row, from columns or from a file.
class SplitKeys {
 public:
  SplitKeys(const SplitConfig& split, const Sheet* main, std::span<const Index> rows,
            Workspace& workspace)
      : split_(&split), sheet_(main), rows_(rows) {
    if (split.file.empty()) {
      cols_ = main->columns(split.columns, split.where);
    } else {
      numbers_ = workspace.sources().vector(split.file);
      workspace.agree_on_rows(std::ssize(numbers_), split.file);
    }
  }

  std::vector<std::string> texts() const {
    std::vector<std::string> keys;
    for (const Index row : rows_) {
      keys.push_back(cols_.empty() ? fmt::format("{}", number(row) + 0.0)
                                   : sheet_->key(row, cols_));
      if (!keys.back().empty()) continue;
      const auto gap =
          std::ranges::find_if(cols_, [&](Index col) { return sheet_->is_missing(row, col); });
      sheet_->fail(row, *gap, "this row has labels, so the split needs a value here");
    }
    return keys;
  }

  std::vector<Id> groups() const {
    std::unordered_map<std::string, Id> numbers;
    std::vector<Id> groups;
    for (std::string& key : texts()) {
      groups.push_back(
          numbers.try_emplace(std::move(key), static_cast<Id>(numbers.size())).first->second);
    }
    return groups;
  }

  std::vector<double> times() const {
    const auto is_number = [&](Index row) {
      return !sheet_->is_missing(row, cols_.front()) &&
             sheet_->table().number_if_clear(row, cols_.front());
    };
    const auto is_month = [&](Index row) {  // such as 03.2019, which is a number too
      const std::string text(sheet_->table().cell(row, cols_.front()));
      return (matches_glob("*.19??", text) || matches_glob("*.20??", text)) && is_date(text);
    };
    if (!cols_.empty() &&
        (cols_.size() > 1 || split_->date_format || !std::ranges::all_of(rows_, is_number) ||
         std::ranges::all_of(rows_, is_month))) {
      return dates();
    }
    std::vector<double> times;
    for (const Index row : rows_)
      times.push_back(cols_.empty() ? number(row) : sheet_->number(row, cols_.front()));
    return times;
  }

 private:
  double number(Index row) const {
    if (!std::isfinite(numbers_[row])) {
      throw InputError(
          fmt::format("{}: row {}: expected a number, found {}", split_->file, row, numbers_[row]));
    }
    return numbers_[row];
  }

  // The order of day and month is settled by the whole column.
  std::vector<double> dates() const {
    std::vector<std::string> keys = texts();
    for (std::string& key : keys) std::ranges::replace(key, '\t', ' ');
    const auto& format = split_->date_format;
    std::vector<double> best;
    for (const auto order : {DateOrder::year_first, DateOrder::day_first, DateOrder::month_first}) {
      std::vector<double> times;
      for (const std::string& key : keys) {
        const auto time = format ? parse_date(key, *format) : parse_date(key, order);
        if (!time) break;
        times.push_back(*time);
      }
      if (times.size() == keys.size() && best.size() == keys.size() && times != best) {
        const auto at = std::ranges::mismatch(times, best).in1 - times.begin();
        sheet_->fail(rows_[at], cols_.front(),
                     quote(keys[at]) +
                         " may have the day or the month first; state "
                         "`data.split.format`, such as \"%d/%m/%Y\" or \"%m/%d/%Y\"");
      }
      if (times.size() > best.size()) best = std::move(times);
    }
    if (best.size() == keys.size()) return best;
    sheet_->fail(rows_[best.size()], cols_.front(),
                 fmt::format("expected a date {}, found {}; state its form as `data.split.format`",
                             format ? "of the form " + quote(*format) : "such as 2024-01-31",
                             quote(keys[best.size()])));
  }

  const SplitConfig* split_;
  const Sheet* sheet_;
  std::span<const Index> rows_;
  std::vector<Index> cols_;
  std::vector<double> numbers_;
};

std::vector<Part> parts_of_folds(const SplitConfig& split, const std::vector<std::string>& keys) {
  std::unordered_map<std::string_view, Part> folds;
  for (const std::string& key : keys) folds.emplace(key, Part::train);
  for (const Part part : {Part::valid, Part::test}) {
    for (const std::string& name : part == Part::valid ? split.valid : split.test) {
      const auto fold = folds.find(without_zero_fraction(name));
      if (fold != folds.end()) {
        fold->second = part;
        continue;
      }
      std::vector<std::string> names;
      names.reserve(folds.size());
      for (const auto& entry : folds) names.emplace_back(entry.first);
      sort_names(names);
      throw InputError(fmt::format("{}: no labelled row is in fold {}; the folds are {}",
                                   split.where, quote(name), list_in_words(names, 20)));
    }
  }
  std::vector<Part> parts;
  parts.reserve(keys.size());
  for (const std::string& key : keys) parts.push_back(folds[key]);
  return parts;
}

// The held-out files were appended to the table, the test files last.
std::vector<Part> parts_of_files(const DataConfig& config, std::span<const Index> rows,
                                 Workspace& workspace) {
  const auto rows_in = [&](const std::vector<std::string>& files) {
    return files.empty() ? 0
                         : workspace.sources()
                               .table(files, config.table.format, workspace.executor())
                               ->rows();
  };
  const Index test_start = workspace.rows() - rows_in(config.split.test);
  const Index valid_start = test_start - rows_in(config.split.valid);
  std::vector<Part> parts;
  for (const Index row : rows) {
    parts.push_back(row >= test_start    ? Part::test
                    : row >= valid_start ? Part::valid
                                         : Part::train);
  }
  return parts;
}

// A stratum is a class of a task, or a whole task if it has no classes.
SparseMatrix strata_of(const LoadedData& data, Index rows) {
  SparseMatrix strata;
  std::vector<std::vector<Index>> firsts;
  for (const HeadSchema& head : data.schema.heads) {
    firsts.emplace_back();
    for (const TaskSchema& task : head.tasks) {
      firsts.back().push_back(strata.cols);
      strata.cols += std::max<Index>(2, std::ssize(task.classes));
    }
  }
  for (Index row = 0; row < rows; ++row) {
    for (std::size_t head = 0; head < firsts.size(); ++head) {
      const LabelKind kind = data.schema.heads[head].kind;
      const bool by_class = kind == LabelKind::binary || has_classes(kind);
      const SparseMatrix& cells = data.dataset.labels[head].cells;
      for (Index entry = cells.starts[row]; entry < cells.starts[row + 1]; ++entry) {
        strata.push(firsts[head][cells.columns[entry]] +
                        (by_class ? static_cast<Index>(cells.values[entry]) : 0),
                    1);
      }
    }
    strata.end_row();
  }
  return strata;
}

}  // namespace

std::vector<Part> split_rows(const DataConfig& config, const Sheet* main,
                             std::span<const Index> rows, const LoadedData& data,
                             std::uint64_t seed, Workspace& workspace) {
  const SplitConfig& split = config.split;
  const Random random =
      Random(split.seed ? static_cast<std::uint64_t>(*split.seed) : seed).fork("split");
  const auto keys = [&] { return SplitKeys(split, main, rows, workspace); };
  if (split.type == "none") return std::vector(rows.size(), Part::train);
  if (split.type == "folds") return parts_of_folds(split, keys().texts());
  if (split.type == "files") return parts_of_files(config, rows, workspace);
  if (split.type == "time") return partition_by_time(keys().times(), split.shares);
  if (split.type == "stratified") {
    return partition_stratified(strata_of(data, std::ssize(rows)), split.shares, random);
  }

  std::vector<Id> groups(rows.size());
  std::iota(groups.begin(), groups.end(), 0);
  if (!split.columns.empty() || !split.file.empty()) groups = keys().groups();
  if (split.type != "kfold") return partition_groups(groups, split.shares, random);
  std::vector<Part> parts =
      partition_k_fold(groups, split.folds, split.fold, split.shares.test, random);
  if (std::ranges::count(parts, Part::valid) == 0) {
    throw InputError(fmt::format("{}: there are too few labelled rows or groups for {} folds",
                                 split.where, split.folds));
  }
  return parts;
}

}  // namespace lacuna::data
