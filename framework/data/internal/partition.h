#pragma once

#include <lacuna/core/random.h>
#include <lacuna/core/sparse_matrix.h>

#include <cstdint>
#include <span>
#include <vector>

namespace lacuna::data {

enum class Part : std::uint8_t { train, valid, test };

/// The fractions of the rows that are held out.
struct Shares {
  double valid = 0;
  double test = 0;
};

/// Deals whole groups at random. `groups` numbers each row's group, from 0 and without gaps.
std::vector<Part> partition_groups(std::span<const Id> groups, Shares shares, Random random);

/// Holds out a test share that does not depend on `fold`, and deals the other groups into `folds`
/// folds, of which `fold` validates.
std::vector<Part> partition_k_fold(std::span<const Id> groups, Index folds, Index fold,
                                   double test_share, Random random);

/// The latest rows test and those before them validate. Equal times stay together.
std::vector<Part> partition_by_time(std::span<const double> times, Shares shares);

/// Gives each part its share of every stratum, rarest first, and one row of it if there are enough
/// (after Sechidis et al., 2011). `strata` has an entry for each stratum that a row belongs to.
std::vector<Part> partition_stratified(const SparseMatrix& strata, Shares shares, Random random);

}  // namespace lacuna::data
