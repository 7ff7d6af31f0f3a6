#include <lacuna/core/text.h>
#include <lacuna/data/label_places.h>

#include <fmt/core.h>

#include <algorithm>

namespace lacuna {

std::string RowPlaces::describe(Index row) const {
  const File& file = *std::prev(std::ranges::upper_bound(files, row, {}, &File::first_row));
  return fmt::format("{}{}{}", file.name, are_lines ? ":" : ": row ", positions[row]);
}

std::string LabelPlaces::describe(Index head, Index row, Index task) const {
  const Head& source = heads[head];
  return fmt::format("{}: column {}", source.rows->describe(row),
                     source.columns.empty() ? std::to_string(task) : quote(source.columns[task]));
}

}  // namespace lacuna
