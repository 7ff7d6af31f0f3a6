#include <lacuna/data/internal/morgan.h>

#include <DataStructs/ExplicitBitVect.h>
#include <GraphMol/Fingerprints/MorganFingerprints.h>
#include <GraphMol/RWMol.h>
#include <GraphMol/SmilesParse/SmilesParse.h>

#include <algorithm>
#include <memory>
#include <string>

namespace lacuna::data {
namespace {

// Far beyond any drug-like molecule, and short of where RDKit's recursion gets deep.
constexpr std::size_t kLongestSmiles = 10'000;

}  // namespace

bool reads_smiles() { return true; }

// RDKit's logs stay silent unless a program turns them on, and nothing here does.
std::optional<std::vector<Id>> morgan_bits(std::string_view smiles, Index radius, Index bits) {
  // RDKit would stop at such a byte and return the part before it as the molecule.
  const auto is_foreign = [](unsigned char code) { return code < ' ' || code > '~'; };
  if (smiles.size() > kLongestSmiles || std::ranges::any_of(smiles, is_foreign)) return {};
  try {
    RDKit::SmilesParserParams strict;
    strict.parseName = false;  // or "C and more words" would be methane
    const std::unique_ptr<RDKit::RWMol> molecule(RDKit::SmilesToMol(std::string(smiles), strict));
    if (!molecule || molecule->getNumAtoms() == 0) return std::nullopt;
    const std::unique_ptr<ExplicitBitVect> fingerprint(
        RDKit::MorganFingerprints::getFingerprintAsBitVect(*molecule, static_cast<unsigned>(radius),
                                                           static_cast<unsigned>(bits)));
    std::vector<Id> on;
    fingerprint->getOnBits(on);
    return on;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception&) {  // an impossible valence or ring
    return std::nullopt;
  }
}

}  // namespace lacuna::data
