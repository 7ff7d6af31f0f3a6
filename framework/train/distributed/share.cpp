#include <lacuna/data/batcher.h>
#include <lacuna/data/internal/rows.h>
#include <lacuna/train/distributed/share.h>

namespace lacuna {

std::vector<Index> Share::local(std::span<const Index> rows) const {
  std::vector<Index> own;
  for (const Index row : rows) {
    if (owns(row)) own.push_back(local(row));
  }
  return own;
}

void Share::keep(Dataset& dataset, const std::vector<bool>& is_mapped) const {
  std::vector<Index> rows;
  for (Index row = rank; row < dataset.rows(); row += ranks) rows.push_back(row);

  for (Labels& labels : dataset.labels) labels = select_rows(labels, rows);
  for (std::size_t group = 0; group < dataset.features.size(); ++group) {
    Features& features = dataset.features[group];
    if (!features.lengths.empty()) features.lengths = data::pick(features.lengths, rows);
    if (features.is_sparse()) {
      features.values = data::copy_rows(features.sparse(), rows);
    } else if (group < is_mapped.size() && is_mapped[group] && !rows.empty()) {
      const ConstMatrixView all = features.dense();
      const auto file = std::make_shared<SharedMatrix>(std::get<SharedMatrix>(features.values));
      features.values =
          SharedMatrix({all.row(rank), std::ssize(rows), all.cols, all.stride * ranks}, file);
    } else {
      features.values = SharedMatrix(data::copy_rows(features.dense(), rows));
    }
  }
}

}  // namespace lacuna
