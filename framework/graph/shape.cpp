#include <lacuna/graph/shape.h>

#include <fmt/core.h>

namespace lacuna {

std::string Shape::describe() const {
  if (is_fixed()) return fmt::format("[{}, {}]", rows, cols);
  const char* unit = per == Per::row ? "batch" : "labels";
  return rows == 1 ? fmt::format("[{}, {}]", unit, cols)
                   : fmt::format("[{} x {}, {}]", unit, rows, cols);
}

}  // namespace lacuna
