#include <lacuna/core/error.h>
#include <lacuna/data/internal/morgan.h>

namespace lacuna::data {

bool reads_smiles() { return false; }

std::optional<std::vector<Id>> morgan_bits(std::string_view /*smiles*/, Index /*radius*/,
                                           Index /*bits*/) {
  throw InputError(
      "this build cannot read SMILES; install RDKit (librdkit-dev and libboost-dev on Debian) and "
      "build again, or give fingerprints as a matrix");
}

}  // namespace lacuna::data
