#include "version.h"

#include <lacuna/compute/product_cache.h>

#include <fmt/core.h>

namespace lacuna::cli {

std::string version_text() {
  return fmt::format("lacuna {}\noneDNN {}, {} kernels\nRDKit: {}, MPI: {}", LACUNA_VERSION,
                     onednn_version(), name_of(best_isa()), LACUNA_RDKIT, LACUNA_MPI);
}

}  // namespace lacuna::cli
