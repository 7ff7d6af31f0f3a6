#pragma once

#include <lacuna/core/index.h>

#include <optional>
#include <string_view>
#include <vector>

namespace lacuna::data {

inline constexpr Index kLargestRadius = 16;

/// Whether this build has RDKit. Without it `morgan_bits` throws.
bool reads_smiles();

/// The ascending bits of a molecule's Morgan fingerprint, or nothing if the text is not a molecule.
/// Safe to call from many threads.
std::optional<std::vector<Id>> morgan_bits(std::string_view smiles, Index radius, Index bits);

}  // namespace lacuna::data
