#pragma once

#include <lacuna/core/options.h>
#include <lacuna/data/dataset.h>
#include <lacuna/data/label_places.h>
#include <lacuna/data/schema.h>
#include <lacuna/data/summary.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace lacuna {

class Executor;
class Sources;
struct DataConfig;

/// A head that wants labels. The keys of `options` that say where they are get read here.
struct HeadRequest {
  std::string name;
  Options options;
  LabelKind kind = LabelKind::binary;
  bool accepts_censoring = false;
};

/// What a config says about its data, checked as far as that goes without opening a file.
struct DataSpec {
  std::shared_ptr<const DataConfig> config;
};

/// Declares and checks `data`, `features` and the label keys of each head. Opens no file.
DataSpec read_data_spec(Options& root, std::span<HeadRequest> heads);

/// Data that is ready to train on or to score.
struct LoadedData {
  Schema schema;
  /// The rows that have a label. If a feature matrix is memory-mapped the other rows stay too,
  /// without labels and in no part of the split.
  Dataset dataset;
  Split split;
  DataSummary summary;
  LabelPlaces places;
  /// A hash of the schema, features, labels and split, by which a run knows its data again.
  std::uint64_t fingerprint = 0;
};

struct LoadSettings {
  /// Files that were read before, and data in memory. Share one between loads, and each file is
  /// read once however the seed, split, features or heads differ.
  Sources* sources = nullptr;
  /// A saved model's schema, whose feature groups are applied in place of fitting new ones. Tasks
  /// that it has by name keep their classes.
  const Schema* pretrained = nullptr;
};

/// Reads the files, drops the rows without labels, splits the rest, fits scalers and vocabularies
/// on the training rows and encodes all. Inferred features are recorded in the Options that `spec`
/// was read from, so that the resolved config gives the same data again; so threads that load at
/// once need a spec each.
LoadedData load_data(const DataSpec& spec, std::uint64_t seed, Executor& executor,
                     const LoadSettings& settings = {});

}  // namespace lacuna
