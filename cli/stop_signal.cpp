#include "stop_signal.h"

#include <csignal>

namespace lacuna::cli {
namespace {

// A signal handler takes no argument to carry state, so this one flag is static.
std::atomic<bool>& stop_flag() {
  static constinit std::atomic<bool> flag = false;
  return flag;
}

}  // namespace

const std::atomic<bool>& stop_on_signals() {
  struct sigaction action {};
  action.sa_handler = [](int) { stop_flag() = true; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  return stop_flag();
}

}  // namespace lacuna::cli
