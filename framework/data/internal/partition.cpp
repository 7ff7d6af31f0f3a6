#include <lacuna/data/internal/partition.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

namespace lacuna::data {
namespace {

std::vector<Index> shuffled_range(Index count, Random random) {
  std::vector<Index> order(count);
  std::iota(order.begin(), order.end(), 0);
  random.shuffle(std::span(order));
  return order;
}

// Moves groups out of training, in an order fixed by the seed.
class GroupDealer {
 public:
  GroupDealer(std::span<const Id> groups, Random random) : groups_(groups) {
    for (const Id group : groups) {
      if (group >= std::ssize(sizes_)) sizes_.resize(group + 1);
      ++sizes_[group];
    }
    parts_.assign(sizes_.size(), Part::train);
    training_ = shuffled_range(std::ssize(sizes_), random);
  }

  // Takes each group that brings the part nearer to its share. Training keeps at least one.
  void hold_out(Part part, double share) {
    const double target = share * static_cast<double>(groups_.size());
    Index taken = 0;
    Index left = std::ssize(training_);
    for (const Index group : training_) {
      if (left == 1 || static_cast<double>(2 * taken + sizes_[group]) > 2 * target) continue;
      parts_[group] = part;
      taken += sizes_[group];
      --left;
    }
    if (taken == 0 && target >= 1 && left > 1) {
      parts_[*std::ranges::min_element(training_, {}, [&](Index g) { return sizes_[g]; })] = part;
    }
    std::erase_if(training_, [&](Index group) { return parts_[group] == part; });
  }

  // Largest group first, each to the emptiest fold.
  void validate_on_fold(Index folds, Index fold) {
    std::ranges::stable_sort(training_, std::greater(), [&](Index g) { return sizes_[g]; });
    std::vector<Index> filled(folds);
    for (const Index group : training_) {
      const auto emptiest = std::ranges::min_element(filled);
      *emptiest += sizes_[group];
      if (emptiest - filled.begin() == fold) parts_[group] = Part::valid;
    }
  }

  std::vector<Part> row_parts() const {
    std::vector<Part> parts;
    parts.reserve(groups_.size());
    for (const Id group : groups_) parts.push_back(parts_[group]);
    return parts;
  }

 private:
  std::span<const Id> groups_;
  std::vector<Index> sizes_;
  std::vector<Part> parts_;
  std::vector<Index> training_;
};

// The boundary between distinct times that is nearest to `wanted` rows, from 1 up to `end`.
// It is below `end` if a row or more should lie beyond it and any boundary allows that.
Index nearest_time_boundary(std::span<const double> sorted, double wanted, Index end) {
  const auto distance = [&](Index at) { return std::abs(static_cast<double>(at) - wanted); };
  Index best = end;
  for (Index at = 1; at < end; ++at) {
    if (sorted[at] == sorted[at - 1]) continue;
    if ((best == end && distance(end) >= 1) || distance(at) < distance(best)) best = at;
  }
  return best;
}

using PartCounts = std::array<Index, 3>;

std::size_t neediest_part(const PartCounts& filled, Index size, Shares shares) {
  const std::array share{1 - shares.valid - shares.test, shares.valid, shares.test};
  const auto need = [&](std::size_t part) {
    return share[part] * static_cast<double>(size) - static_cast<double>(filled[part]);
  };
  std::size_t neediest = 0;
  for (std::size_t part = 0; part < share.size(); ++part) {
    if (share[part] == 0) continue;
    if (filled[part] == 0) return part;
    if (need(part) > need(neediest)) neediest = part;
  }
  return neediest;
}

}  // namespace

std::vector<Part> partition_groups(std::span<const Id> groups, Shares shares, Random random) {
  GroupDealer dealer(groups, random);
  dealer.hold_out(Part::test, shares.test);
  dealer.hold_out(Part::valid, shares.valid);
  return dealer.row_parts();
}

std::vector<Part> partition_k_fold(std::span<const Id> groups, Index folds, Index fold,
                                   double test_share, Random random) {
  GroupDealer dealer(groups, random);
  dealer.hold_out(Part::test, test_share);
  dealer.validate_on_fold(folds, fold);
  return dealer.row_parts();
}

std::vector<Part> partition_by_time(std::span<const double> times, Shares shares) {
  std::vector<double> sorted(times.begin(), times.end());
  std::ranges::sort(sorted);
  const Index rows = std::ssize(sorted);
  const auto total = static_cast<double>(rows);
  const Index test_start = nearest_time_boundary(sorted, total * (1 - shares.test), rows);
  const Index valid_start = nearest_time_boundary(
      sorted, static_cast<double>(test_start) - total * shares.valid, test_start);

  std::vector<Part> parts(rows, Part::train);
  for (Index row = 0; row < rows; ++row) {
    if (valid_start < rows && times[row] >= sorted[valid_start]) parts[row] = Part::valid;
    if (test_start < rows && times[row] >= sorted[test_start]) parts[row] = Part::test;
  }
  return parts;
}

std::vector<Part> partition_stratified(const SparseMatrix& strata, Shares shares, Random random) {
  std::vector<std::vector<Index>> members(strata.cols);
  for (const Index row : shuffled_range(strata.rows(), random)) {
    for (Index entry = strata.starts[row]; entry < strata.starts[row + 1]; ++entry) {
      members[strata.columns[entry]].push_back(row);
    }
  }
  std::vector<Index> rarest_first = shuffled_range(strata.cols, random.fork("strata"));
  std::ranges::stable_sort(rarest_first, {}, [&](Index s) { return members[s].size(); });

  std::vector<Part> parts(strata.rows(), Part::train);
  std::vector<bool> dealt(strata.rows());
  std::vector<PartCounts> filled(strata.cols);
  for (const Index stratum : rarest_first) {
    for (const Index row : members[stratum]) {
      if (dealt[row]) continue;
      const std::size_t part = neediest_part(filled[stratum], std::ssize(members[stratum]), shares);
      dealt[row] = true;
      parts[row] = static_cast<Part>(part);
      for (Index entry = strata.starts[row]; entry < strata.starts[row + 1]; ++entry) {
        ++filled[strata.columns[entry]][part];
      }
    }
  }
  return parts;
}

}  // namespace lacuna::data
