#include <lacuna/core/text.h>
#include <lacuna/data/internal/join.h>

#include <fmt/core.h>

namespace lacuna::data {

RowIndex::RowIndex(const Sheet& sheet, std::vector<Index> id_cols)
    : sheet_(&sheet), id_cols_(std::move(id_cols)) {
  for (Index row = 0; row < sheet.rows(); ++row) {
    std::string key = sheet.key(row, id_cols_);
    if (key.empty()) continue;
    Match& match = matches_[std::move(key)];
    (match.row == kNoRow ? match.row : match.repeat) = row;
  }
}

Index RowIndex::find(const std::string& key) const {
  const auto found = matches_.find(key);
  if (found == matches_.end()) return kNoRow;
  const auto [row, repeat] = found->second;
  if (repeat != kNoRow) {
    sheet_->fail(repeat, id_cols_.front(),
                 fmt::format("the id {} is also at {}; a join needs one row for each id",
                             quote(key), sheet_->table().where(row)));
  }
  return row;
}

}  // namespace lacuna::data
