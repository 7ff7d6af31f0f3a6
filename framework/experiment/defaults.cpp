#include <lacuna/experiment/defaults.h>

namespace lacuna {

DataProfile DataProfile::of(const LoadedData& data) {
  DataProfile profile{.training_rows = std::ssize(data.split.train),
                      .has_validation = !data.split.valid.empty(),
                      .tasks = 0};
  for (const FeatureSchema& group : data.schema.features) {
    const bool sparse = group.sparse && group.category_starts.empty();
    (sparse ? profile.sparse_inputs : profile.dense_inputs) += group.width;
    profile.has_sequence |= group.steps > 0;
  }
  double labels = 0;
  double real_labels = 0;
  for (std::size_t h = 0; h < data.schema.heads.size(); ++h) {
    const Labels& head = data.dataset.labels[h];
    const LabelKind kind = data.schema.heads[h].kind;
    profile.tasks += head.tasks();
    for (const Index row : data.split.train) {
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

void apply_tuned_defaults(const DataProfile& data, Options& trunk, Options& optimizer,
                          Options& training) {
  if (!trunk.has("type")) {
    trunk.set_default("type", "mlp");
    trunk.set_default("hidden",
                      data.sparse_inputs > 0 ? Value::list({512}) : Value::list({128, 128}));
    trunk.set_default("dropout", 0.25);
  }
  if (!optimizer.has("type")) optimizer.set_default("type", "adam");
  training.set_default("epochs", 30);
  training.set_default("batch_size", 128);
  training.set_default("patience", 5);
}

}  // namespace lacuna
