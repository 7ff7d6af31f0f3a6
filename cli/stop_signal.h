#pragma once

#include <atomic>

namespace lacuna::cli {

/// From now on, Ctrl-C and SIGTERM set the returned flag, so that a run can save before it stops.
const std::atomic<bool>& stop_on_signals();

}  // namespace lacuna::cli
