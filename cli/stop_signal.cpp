#include "stop_signal.h"

#include <csignal>
#include <cstdlib>

namespace lacuna::cli {
namespace {

// A signal handler takes no argument to carry state, so this one flag is static.
std::atomic<bool>& stop_flag() {
  static constinit std::atomic<bool> flag = false;
  return flag;
}

void handle_signals(void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
}

}  // namespace

void exit_on_signals() {
  handle_signals([](int) { std::_Exit(kInterruptedExit); });
}

const std::atomic<bool>& stop_on_signals() {
  handle_signals([](int) { stop_flag() = true; });
  return stop_flag();
}

}  // namespace lacuna::cli
