#include <lacuna/core/error.h>
#include <lacuna/train/distributed/mpi.h>

#include <dlfcn.h>
#include <fmt/core.h>
#include <mpi.h>

#include <algorithm>
#include <thread>

namespace lacuna {
namespace {

// Open MPI, loaded on demand: a program that runs alone neither needs it nor pays for loading it.
// It stays loaded, as its own plug-ins require. A call that fails ends the job, by MPI's default.
class OpenMpi {
  static void* load() {
    // The search path comes first, since that is how a cluster offers its own build.
    for (const char* path : {"libmpi.so.40", LACUNA_MPI_DIRECTORY "/libmpi.so"}) {
      if (void* library = dlopen(path, RTLD_NOW | RTLD_GLOBAL)) return library;
    }
    throw InputError(fmt::format(
        "cannot load Open MPI: {}; install it, or add its folder to LD_LIBRARY_PATH", dlerror()));
  }

  template <class Pointer>
  Pointer find(const char* name) const {
    void* symbol = dlsym(library_, name);
    if (symbol == nullptr) throw InputError(fmt::format("libmpi is not Open MPI's: no {}", name));
    return reinterpret_cast<Pointer>(symbol);
  }

  void* library_ = load();

 public:
  MPI_Comm world = find<MPI_Comm>("ompi_mpi_comm_world");
  MPI_Datatype byte = find<MPI_Datatype>("ompi_mpi_byte");
  decltype(&MPI_Init_thread) init_thread = find<decltype(init_thread)>("MPI_Init_thread");
  decltype(&MPI_Finalize) finalize = find<decltype(finalize)>("MPI_Finalize");
  decltype(&MPI_Comm_rank) comm_rank = find<decltype(comm_rank)>("MPI_Comm_rank");
  decltype(&MPI_Comm_size) comm_size = find<decltype(comm_size)>("MPI_Comm_size");
  decltype(&MPI_Iallgather) iallgather = find<decltype(iallgather)>("MPI_Iallgather");
  decltype(&MPI_Isend) isend = find<decltype(isend)>("MPI_Isend");
  decltype(&MPI_Irecv) irecv = find<decltype(irecv)>("MPI_Irecv");
  decltype(&MPI_Test) test = find<decltype(test)>("MPI_Test");
  decltype(&MPI_Waitall) waitall = find<decltype(waitall)>("MPI_Waitall");
};

class MpiCollective final : public Collective {
 public:
  MpiCollective(const OpenMpi& mpi, int rank, int size) : Collective(rank, size), mpi_(mpi) {}
  ~MpiCollective() override {
    if (!abandoned_) mpi_.finalize();  // which waits for every rank
  }

 private:
  bool exchange_headers(Bytes own, Buffer all,
                        std::optional<std::chrono::seconds> patience) override {
    const int count = static_cast<int>(own.size());
    MPI_Request request{};
    mpi_.iallgather(own.data(), count, mpi_.byte, all.data(), count, mpi_.byte, mpi_.world,
                    &request);
    if (patience) {
      abandoned_ = !completes_within(request, *patience);
    } else {
      mpi_.waitall(1, &request, MPI_STATUSES_IGNORE);
    }
    return !abandoned_;
  }

  void exchange(std::span<const Bytes> sends, std::span<const Buffer> receives) override {
    requests_.clear();
    // Each rank starts with its neighbour, so that they do not all send to the same one first.
    for (int distance = 1; distance < size(); ++distance) {
      const int from = (rank() + size() - distance) % size();
      const int to = (rank() + distance) % size();
      post(mpi_.irecv, receives[from], from);
      post(mpi_.isend, sends[to], to);
    }
    mpi_.waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
  }

  template <class Call, class Byte>
  void post(Call call, std::span<Byte> bytes, int peer) {
    constexpr std::size_t kLongest = 1 << 30;  // MPI counts in int
    for (std::size_t first = 0; first < bytes.size(); first += kLongest) {
      call(&bytes[first], static_cast<int>(std::min(kLongest, bytes.size() - first)), mpi_.byte,
           peer, 0, mpi_.world, &requests_.emplace_back());
    }
  }

  bool completes_within(MPI_Request& request, std::chrono::seconds patience) const {
    const auto deadline = std::chrono::steady_clock::now() + patience;
    int done = 0;
    while (done == 0 && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
      mpi_.test(&request, &done, MPI_STATUS_IGNORE);
    }
    return done != 0;
  }

  OpenMpi mpi_;
  std::vector<MPI_Request> requests_;
  bool abandoned_ = false;
};

}  // namespace

std::unique_ptr<Collective> join_mpi() {
  const OpenMpi mpi;
  int provided = 0;
  int rank = 0;
  int size = 0;
  mpi.init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  mpi.comm_rank(mpi.world, &rank);
  mpi.comm_size(mpi.world, &size);
  return std::make_unique<MpiCollective>(mpi, rank, size);
}

}  // namespace lacuna
