#include <lacuna/compute/executor.h>
#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/data/internal/words.h>
#include <lacuna/data/internal/workspace.h>

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>

namespace lacuna::data {

Workspace::Workspace(Sources* shared, Executor& executor, Value missing)
    : shared_(shared), executor_(&executor), missing_(std::move(missing)) {}

Sheet& Workspace::open(const TableConfig& table) {
  auto cells = sources().table(table.files, table.format, *executor_);
  for (OpenSheet& open : sheets_) {
    if (&open.sheet.table() == cells.get()) return open.sheet;
  }
  for (const std::string& note : cells->notes()) notices_.add(note);
  return sheets_.emplace_back(OpenSheet{Sheet(std::move(cells), missing_, table.format.decimal)})
      .sheet;
}

void Workspace::agree_on_rows(Index rows, const std::string& path) {
  if (rows_path_.empty()) {
    rows_ = rows;
    rows_path_ = path;
  } else if (rows != rows_) {
    throw InputError(fmt::format("{} has {}, but {} has {}; they must hold the same rows in order",
                                 path, count_of(rows, "row"), rows_path_, with_commas(rows_)));
  }
}

void Workspace::use(const Sheet& sheet, Index col) {
  for (OpenSheet& open : sheets_) {
    if (&open.sheet == &sheet) open.used.insert(col);
  }
}

std::vector<DataSummary::Count> Workspace::count_markers() {
  std::map<std::string, Index> totals;
  std::mutex mutex;
  for (const OpenSheet& open : sheets_) {
    const std::vector<Index> cols(open.used.begin(), open.used.end());
    const auto count_rows = [&](Index begin, Index end, Worker&) {
      std::map<const std::string*, Index> counts;
      for (Index row = begin; row < end; ++row) {
        for (const Index col : cols) {
          if (const std::string* marker = open.sheet.marker(row, col)) ++counts[marker];
        }
      }
      const std::scoped_lock lock(mutex);
      for (const auto& [marker, count] : counts) totals[*marker] += count;
    };
    executor_->for_ranges(open.sheet.rows(), 10 * std::ssize(cols) + 1, count_rows);
  }
  std::vector<DataSummary::Count> markers;
  markers.reserve(totals.size());
  for (const auto& [marker, count] : totals) markers.push_back({marker, count});
  return markers;
}

void Workspace::check_marker_columns(const std::string& where) const {
  std::vector<std::string> names;
  for (const OpenSheet& open : sheets_) {
    names.insert(names.end(), open.sheet.table().names().begin(), open.sheet.table().names().end());
  }
  for (const std::string& pattern : missing_.at("columns").keys()) {
    if (std::ranges::none_of(names,
                             [&](const auto& name) { return matches_glob(pattern, name); })) {
      throw InputError(fmt::format("{}: there is no column {}; {}", where, quote(pattern),
                                   suggest(pattern, names)));
    }
  }
}

}  // namespace lacuna::data
