#pragma once

#include <lacuna/compute/executor.h>
#include <lacuna/train/distributed/collective.h>

#include <vector>

namespace lacuna {

/// The threads that `rank` should run, given the cores that each rank on its machine may use. A
/// core counts in equal parts for those that may use it. It is at least one.
int fair_threads(const std::vector<std::vector<int>>& cores, std::size_t rank);

/// An executor for this rank. With 0 threads it takes its fair part of the machine. It uses the
/// best instructions that every rank has, since others would round an update differently. Without
/// ranks it is a plain Executor.
Executor make_executor(int threads, Collective* ranks);

}  // namespace lacuna
