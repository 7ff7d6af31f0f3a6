#include <lacuna/compute/executor.h>
#include <lacuna/core/text.h>
#include <lacuna/data/internal/column_features.h>
#include <lacuna/data/internal/hasher.h>
#include <lacuna/data/internal/morgan.h>
#include <lacuna/data/sources.h>

#include <fmt/core.h>

#include <algorithm>

namespace lacuna::data {
namespace {

constexpr Index kMoleculesInShard = 32;

SparseMatrix fingerprints_of(const Frame& frame, Index col, Index radius, Index bits,
                             Executor& executor) {
  std::vector<std::vector<Id>> molecules(frame.size());
  executor.for_each(ceil_div(frame.size(), kMoleculesInShard), [&](Index shard, Worker&) {
    const Index end = std::min(frame.size(), (shard + 1) * kMoleculesInShard);
    for (Index at = shard * kMoleculesInShard; at < end; ++at) {
      molecules[at] = morgan_bits(frame.text(at, col), radius, bits).value_or(std::vector<Id>());
    }
  });
  SparseMatrix fingerprints{.cols = bits};
  for (const auto& molecule : molecules) {
    for (const Id bit : molecule) fingerprints.push(bit, 1);
    fingerprints.end_row();
  }
  return fingerprints;
}

}  // namespace

void fit_smiles(const GroupConfig& config, FeatureSchema& group) {
  group.width = config.bits;
  group.sparse = true;
  group.encoding["columns"].push_back(Value::map({{"column", config.columns.front().column}}));
  group.encoding["radius"] = config.radius;
}

SparseMatrix encode_smiles(const FeatureSchema& group, const Frame& frame, Executor& executor,
                           Sources* cache, Notices& notices) {
  const std::vector<std::string> names = column_names(group);
  if (names.size() != 1) require_width(group, 0);
  const Index col = frame.sheet.column(names.front());
  const Index radius = std::clamp<Index>(group.encoding.at("radius").integer(), 0, kLargestRadius);
  const auto compute = [&] { return fingerprints_of(frame, col, radius, group.width, executor); };

  Hasher texts;
  for (Index at = 0; at < frame.size(); ++at) texts.add(frame.text(at, col));
  SparseMatrix fingerprints =
      cache == nullptr
          ? compute()
          : cache->derived(fmt::format("morgan {} {} {}", radius, group.width, texts.digest()),
                           compute);

  const Table& table = frame.sheet.table();
  const std::string what =
      fmt::format("{}: column {} has unreadable molecules", table.path(), quote(names.front()));
  for (Index at = 0; at < frame.size(); ++at) {
    if (fingerprints.row_size(at) > 0 || frame.rows[at] == kNoRow) continue;
    const Index row = frame.rows[at];
    const std::string place = table.path(row) == table.path()
                                  ? fmt::format("line {}", table.line(row))
                                  : table.where(row);
    notices.count(what, place + " " + quote(table.cell(row, col)));
  }
  return fingerprints;
}

}  // namespace lacuna::data
