#pragma once

#include <lacuna/train/distributed/collective.h>

#include <memory>

namespace lacuna {

/// Loads Open MPI and joins the processes that mpirun or srun started. Call it once in a process;
/// destroying the result leaves MPI. Throws InputError in a build, or on a machine, without it.
std::unique_ptr<Collective> join_mpi();

}  // namespace lacuna
