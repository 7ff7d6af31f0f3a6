#pragma once

#include <lacuna/graph/graph.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace lacuna {

/// A copy of a graph's parameters. A Parameter's own values are a view that training changes, so to
/// see what training did, take a snapshot before and `compare`.
class Snapshot {
 public:
  struct Entry {
    std::string name;
    Matrix values;
    /// Why no batch can train it: it is frozen, or has no path to a loss.
    std::optional<Reason> untrained;
  };

  explicit Snapshot(const Graph& graph);

  /// A safetensors file with a [rows, cols] tensor for each parameter. `load` throws InputError for
  /// one that is damaged or of another kind.
  void save(const std::string& path) const;
  static Snapshot load(const std::string& path);

  /// Sets a graph's parameters. Throws InputError, and sets none, unless names and shapes match.
  void restore(Graph& graph) const;

  const std::vector<Entry>& entries() const { return entries_; }

 private:
  Snapshot() = default;

  std::vector<Entry> entries_;
};

/// What happened to one parameter between two snapshots.
struct ParameterChange {
  std::string name;
  Matrix change;    ///< After minus before.
  Index moved = 0;  ///< The values that differ in any bit.
  double largest = 0;
  double norm = 0;
  std::optional<Reason> untrained;  ///< As in the later snapshot.

  /// "'weight': 36 of 64 values moved, by up to 0.31", "'bias' did not move: no path to a loss".
  std::string describe() const;
};

/// The changes of all parameters, in the order of the later snapshot.
struct Comparison {
  std::vector<ParameterChange> changes;

  /// Throws InputError for an unknown name.
  const ParameterChange& operator[](std::string_view name) const;
  /// A line for each parameter.
  std::string describe() const;
};

/// Throws InputError unless both have the same names and shapes.
Comparison compare(const Snapshot& before, const Snapshot& after);

}  // namespace lacuna
