#include <lacuna/train/distributed/cores.h>

#include <sched.h>
#include <unistd.h>

#include <algorithm>

namespace lacuna {
namespace {

std::vector<int> allowed_cores() {
  cpu_set_t mask{};
  sched_getaffinity(0, sizeof mask, &mask);
  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &mask)) cores.push_back(core);
  }
  return cores;
}

}  // namespace

int fair_threads(const std::vector<std::vector<int>>& cores, std::size_t rank) {
  constexpr double kRounding = 1e-6;
  double share = kRounding;
  for (const int core : cores[rank]) {
    const auto may_use = [&](const std::vector<int>& own) {
      return std::ranges::binary_search(own, core);
    };
    share += 1 / static_cast<double>(std::ranges::count_if(cores, may_use));
  }
  return std::max(1, static_cast<int>(share));
}

Executor make_executor(int threads, Collective* ranks) {
  if (ranks == nullptr) return Executor(threads);
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  const auto hosts = ranks->all_gather_one(host);
  std::vector<std::vector<int>> cores = ranks->all_gather(allowed_cores());
  for (int r = 0; r < ranks->size(); ++r) {
    if (hosts[r] != host) cores[r].clear();
  }
  const Isa isa = std::ranges::min(ranks->all_gather_one(best_isa()));
  return Executor(threads > 0 ? threads : fair_threads(cores, ranks->rank()), isa);
}

}  // namespace lacuna
