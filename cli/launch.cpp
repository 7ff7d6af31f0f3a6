#include "launch.h"

#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/train/distributed/mpi.h>

#include <fcntl.h>
#include <fmt/core.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <iostream>

namespace lacuna::cli {
namespace {

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

// Slurm counts only with an MPI plug-in: without one, its tasks are separate programs.
int launched_ranks() {
  const char* size = std::getenv("OMPI_COMM_WORLD_SIZE");
  if (size == nullptr) size = std::getenv("PMI_SIZE");
  if (size == nullptr && is_set("PMIX_RANK")) size = std::getenv("SLURM_STEP_NUM_TASKS");
  return size == nullptr ? 1 : static_cast<int>(std::strtol(size, nullptr, 10));
}

// Unless it is told otherwise, mpirun pins each of up to two ranks to one core, which suits
// programs without threads. This takes back the cores that mpirun itself may use.
void undo_default_binding(int ranks) {
  constexpr std::array kChoices{"OMPI_MCA_hwloc_base_binding_policy",
                                "OMPI_MCA_hwloc_base_cpu_list", "OMPI_MCA_hwloc_base_cpu_set",
                                "OMPI_MCA_rmaps_base_mapping_policy", "OMPI_MCA_orte_rankfile"};
  if (ranks > 2 || !is_set("OMPI_MCA_orte_bound_at_launch") ||
      std::ranges::any_of(kChoices, is_set)) {
    return;
  }
  cpu_set_t cores{};
  if (sched_getaffinity(getppid(), sizeof cores, &cores) == 0)
    sched_setaffinity(0, sizeof cores, &cores);
}

// Standard error's descriptor stays as it is, for what MPI or a crash may have to say.
void silence() {
  std::cerr.setstate(std::ios::badbit);
  const int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
  dup2(nowhere, STDOUT_FILENO);
  close(nowhere);
}

}  // namespace

int Launch::run(std::string_view command, FunctionRef<int(Collective*)> body) {
  const int expected = launched_ranks();
  if (expected < 2 || (command != "train" && command != "sweep")) return body(nullptr);
  undo_default_binding(expected);
  ranks_ = join_mpi();
  // mpirun passes this signal on without killing the ranks a second later, which leaves time to
  // save.
  std::signal(SIGUSR1, [](int) { std::raise(SIGTERM); });
  if (!leads(ranks_.get())) silence();
  try {
    if (ranks_->size() != expected) {
      throw InputError(
          fmt::format("{} processes were started, but Open MPI sees {}; start them with Open MPI's "
                      "mpirun, or with srun --mpi=pmix",
                      expected, ranks_->size()));
    }
    if (command == "sweep") {
      throw InputError(
          "'lacuna sweep' cannot run across ranks; start it without mpirun, or use 'lacuna train'");
    }
    const int code = body(ranks_.get());
    ranks_->barrier();  // so that the others hear if rank 0 cannot write its results
    return code;
  } catch (...) {
    if (const std::exception_ptr agreed = ranks_->fail(std::current_exception()))
      std::rethrow_exception(agreed);
    std::cerr.clear();  // rank 0 has not heard, so this one must say it
    std::cerr << fmt::format("rank {}: ", ranks_->rank());
    throw;
  }
}

std::string describe_traffic(const Value& metrics) {
  const Value* traffic = metrics.at("run").find("distributed");
  if (traffic == nullptr || traffic->find("bytes_per_step") == nullptr) return "";
  return fmt::format("Each of {} ranks sent {} a step; a dense all-reduce would send {}\n",
                     traffic->at("ranks").integer(),
                     format_bytes(traffic->at("bytes_per_step").number()),
                     format_bytes(traffic->at("dense_bytes_per_step").number()));
}

}  // namespace lacuna::cli
