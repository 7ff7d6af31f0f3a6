#pragma once

#include <atomic>

namespace lacuna::cli {

constexpr int kInterruptedExit = 130;

/// From now on, Ctrl-C and SIGTERM end the process at once, as there is nothing to save yet.
void exit_on_signals();

/// From now on, Ctrl-C and SIGTERM set the returned flag, so that a run can save before it stops.
const std::atomic<bool>& stop_on_signals();

}  // namespace lacuna::cli
