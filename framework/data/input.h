#pragma once

#include <lacuna/data/loader.h>

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace lacuna {

/// New data for a trained model.
struct Input {
  /// The table if the model reads one, or else its first feature matrix.
  std::string path;
  /// Further files, under the name of the feature group or head that they serve, or under
  /// `GROUP.lengths`, `HEAD.labels`, `HEAD.censor` or `HEAD.observed_if`.
  std::map<std::string, std::string> named;
  /// Data in memory that the paths may name.
  Sources* sources = nullptr;
  /// How the table differs from the training data: a config with only `data.missing` and the
  /// format keys of `data.table`.
  Value settings;

  /// Sorts a command line's `FILE` and `NAME=FILE` arguments.
  static Input from_arguments(std::span<const std::string> arguments);
};

/// Reads features and labels as `schema` says. The rows to score are `split.test`. A task that the
/// input has no column for gets no labels, with a warning. Weights are not read.
LoadedData load_labelled(const Schema& schema, const Input& input, Executor& executor);

/// Consecutive rows of an input.
struct InputChunk {
  Dataset dataset;                            ///< Features alone.
  std::vector<std::vector<std::string>> ids;  ///< For each id column, the text of each row.
  /// Ascending rows that deserve no prediction, such as bad SMILES.
  std::vector<Index> unreadable;
};

/// Encodes every row of an input in order, a chunk at a time. Columns are matched by name.
class InputStream {
 public:
  /// Throws InputError if the input lacks something that the model needs.
  InputStream(const Schema& schema, const Input& input, Executor& executor,
              Index chunk_rows = 4096);
  InputStream(InputStream&&) noexcept;
  InputStream& operator=(InputStream&&) noexcept;
  ~InputStream();

  /// The `data.id` columns that the input has.
  const std::vector<std::string>& id_columns() const;
  /// The rows of the whole input.
  Index rows() const;
  /// The next rows, or nothing at the end.
  std::optional<InputChunk> next();
  /// What was odd in the rows so far, such as unseen categories. Ask at the end.
  std::vector<std::string> warnings() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace lacuna
