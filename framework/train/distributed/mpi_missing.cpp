#include <lacuna/core/error.h>
#include <lacuna/train/distributed/mpi.h>

namespace lacuna {

std::unique_ptr<Collective> join_mpi() {
  throw InputError(
      "this build of Lacuna has no MPI, so it cannot train on several ranks; run it without "
      "mpirun, or install Open MPI (libopenmpi-dev) and build again");
}

}  // namespace lacuna
