#pragma once

#include <lacuna/compute/executor.h>
#include <lacuna/io/table.h>

namespace lacuna::test {

/// The names, and then the rows.
using Grid = std::vector<std::vector<std::string>>;

inline Table table_of(std::string_view bytes, const TableFormat& format = {}) {
  Executor executor(2);
  return parse_table(bytes, "t.csv", format, executor);
}

inline void append_rows(const Table& table, Grid& grid) {
  for (Index row = 0; row < table.rows(); ++row) {
    grid.emplace_back();
    for (Index col = 0; col < table.cols(); ++col) grid.back().emplace_back(table.cell(row, col));
  }
}

inline Grid grid_of(const Table& table) {
  Grid grid{table.names()};
  append_rows(table, grid);
  return grid;
}

inline Grid grid_of(std::string_view bytes, const TableFormat& format = {}) {
  return grid_of(table_of(bytes, format));
}

}  // namespace lacuna::test
