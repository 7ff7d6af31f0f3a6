#include <lacuna/core/error.h>
#include <lacuna/core/memory_limit.h>
#include <lacuna/core/text.h>
#include <lacuna/io/matrix/sparse_entries.h>

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace lacuna::matrix_io {
namespace {

constexpr std::size_t kBytesPerEntry = sizeof(Id) + sizeof(float);

void require_entry_memory(Index rows, Index entries, std::size_t entry_bytes,
                          const std::string& name) {
  require_memory(static_cast<double>(rows) * sizeof(Index) +
                     static_cast<double>(entries) * static_cast<double>(entry_bytes),
                 fmt::format("{}: a sparse matrix of {} and {}", name, count_of(rows, "row"),
                             count_of(entries, "entry", "entries")),
                 "use fewer rows, or check that the file is not damaged");
}

}  // namespace

void require_sparse_memory(Index rows, Index entries, const std::string& name) {
  require_entry_memory(rows, entries, kBytesPerEntry, name);
}

void make_canonical(SparseMatrix& matrix, const EntryRules& rules, Index first_row) {
  std::vector<std::pair<Id, float>> entries;
  Index kept = 0;
  for (Index row = 0, begin = 0; row < matrix.rows(); ++row) {
    const Index end = matrix.starts[row + 1];
    const auto columns = std::span(matrix.columns).subspan(begin, end - begin);
    const bool ascends = std::ranges::adjacent_find(columns, std::greater_equal{}) == columns.end();
    if (ascends && kept == begin) {
      kept = begin = end;
      continue;
    }
    entries.clear();
    for (; begin < end; ++begin) entries.emplace_back(matrix.columns[begin], matrix.values[begin]);
    std::ranges::stable_sort(entries, {}, &std::pair<Id, float>::first);
    for (const auto& [column, value] : entries) {
      if (kept == matrix.starts[row] || matrix.columns[kept - 1] != column) {
        matrix.columns[kept] = column;
        matrix.values[kept++] = value;
      } else if (rules.repeats == Repeats::sum) {
        matrix.values[kept - 1] += value;
      } else {
        throw InputError(
            fmt::format("{}: row {}, column {} (counted from {}) has duplicate entries, "
                        "{} and {}; keep one",
                        rules.name, first_row + row + rules.base, column + rules.base, rules.base,
                        matrix.values[kept - 1], value));
      }
    }
    matrix.starts[row + 1] = kept;
  }
  matrix.columns.resize(kept);
  matrix.values.resize(kept);
}

void SparseEntries::reserve(Index row_count, Index entries, const std::string& name) {
  require_entry_memory(row_count, entries, 2 * kBytesPerEntry + sizeof(Id), name);
  rows.reserve(entries);
  columns.reserve(entries);
  values.reserve(entries);
}

void SparseEntries::push(Index row, Index column, float value) {
  rows.push_back(static_cast<Id>(row));
  columns.push_back(static_cast<Id>(column));
  values.push_back(value);
}

MatrixData SparseEntries::assemble(std::vector<Index> shape, const EntryRules& rules) const {
  MatrixData result{{.shape = std::move(shape), .is_sparse = true}};
  SparseMatrix& matrix = result.sparse;
  matrix.cols = result.cols();
  matrix.columns.resize(values.size());
  matrix.values.resize(values.size());
  // Each start first marks its row's end, and moves back as the row is filled from its last entry.
  matrix.starts.assign(result.rows() + 1, 0);
  for (const Id row : rows) ++matrix.starts[row];
  std::partial_sum(matrix.starts.begin(), matrix.starts.end(), matrix.starts.begin());
  for (Index i = std::ssize(values) - 1; i >= 0; --i) {
    const Index at = --matrix.starts[rows[i]];
    matrix.columns[at] = columns[i];
    matrix.values[at] = values[i];
  }
  make_canonical(matrix, rules);
  return result;
}

}  // namespace lacuna::matrix_io
