#include <lacuna/experiment/defaults.h>

#include <algorithm>

namespace lacuna {
namespace {

// Goes by the values, so that a matrix gets the same defaults however it is stored.
bool is_wide_and_mostly_zero(const Features& features, std::span<const Index> rows) {
  constexpr Index kLeastColumns = 256;
  constexpr Index kSampledRows = 256;
  constexpr Index kCellsPerValue = 6;
  if (features.cols() < kLeastColumns) return false;
  const Index sampled = std::min(kSampledRows, std::ssize(rows));
  Index values = 0;
  for (Index i = 0; i < sampled; ++i) {
    const Index row = rows[i * std::ssize(rows) / sampled];
    if (features.is_sparse()) {
      values += features.sparse().row_size(row);
    } else {
      const float* first = features.dense().row(row);
      values += features.cols() - std::count(first, first + features.cols(), 0.0F);
    }
  }
  return values * kCellsPerValue <= sampled * features.cols();
}

}  // namespace

DataProfile DataProfile::of(const LoadedData& data) {
  const std::vector<Index>& rows = data.split.train;
  DataProfile profile{.training_rows = std::max<Index>(std::ssize(rows), 1),
                      .inputs = 0,
                      .has_validation = !data.split.valid.empty()};
  Index rare_inputs = 0;
  for (std::size_t g = 0; g < data.schema.features.size(); ++g) {
    const FeatureSchema& group = data.schema.features[g];
    profile.inputs += group.width;
    profile.has_sequence |= group.steps > 0;
    if (group.category_starts.empty() && is_wide_and_mostly_zero(data.dataset.features[g], rows)) {
      rare_inputs += group.width;
    }
  }
  profile.has_rare_inputs = !profile.has_sequence && 2 * rare_inputs > profile.inputs;

  double labels = 0;
  double real_labels = 0;
  for (std::size_t h = 0; h < data.schema.heads.size(); ++h) {
    const Labels& head = data.dataset.labels[h];
    const LabelKind kind = data.schema.heads[h].kind;
    for (const Index row : rows) {
      for (Index entry = head.cells.starts[row]; entry < head.cells.starts[row + 1]; ++entry) {
        if (head.weight(entry) == 0) continue;
        labels += 1;
        if (kind == LabelKind::real || kind == LabelKind::count) real_labels += 1;
      }
    }
  }
  if (labels > 0) {
    profile.labels_per_row = labels / static_cast<double>(profile.training_rows);
    profile.real_share = real_labels / labels;
  }
  return profile;
}

}  // namespace lacuna
