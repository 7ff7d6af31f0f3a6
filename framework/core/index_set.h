#pragma once

#include <lacuna/core/index.h>

#include <cstdint>
#include <span>
#include <vector>

namespace lacuna {

/// A set of positions below a limit. Listing and clearing cost what the members cost, not what the
/// limit does, which keeps a step's time independent of the number of tasks and features.
class IndexSet {
 public:
  /// Empties the set and lets it hold positions below `limit`.
  void reset(Index limit);

  void insert(Index position) {
    words_[position >> 6] |= std::uint64_t{1} << (position & 63);
    used_words_[position >> 12] |= std::uint64_t{1} << ((position >> 6) & 63);
    listed_ = false;
  }
  bool contains(Index position) const {
    return ((words_[position >> 6] >> (position & 63)) & 1U) != 0;
  }

  /// The members in ascending order, valid until the set changes. The first call after a change
  /// builds the list, so make that call from one thread.
  std::span<const Id> members() const;

 private:
  std::vector<std::uint64_t> words_;
  std::vector<std::uint64_t> used_words_;  // one bit for each non-zero word
  mutable std::vector<Id> members_;
  mutable bool listed_ = true;
};

}  // namespace lacuna
