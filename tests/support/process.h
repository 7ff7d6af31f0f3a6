#pragma once

#include "support/files.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include <chrono>
#include <csignal>
#include <string>
#include <thread>
#include <vector>

namespace lacuna::test {

struct Outcome {
  int exit_code = 0;  ///< 128 plus the signal, for a process that was killed.
  std::string out;
  std::string err;
};

inline void PrintTo(const Outcome& outcome, std::ostream* stream) {
  *stream << "exit " << outcome.exit_code << "\n" << outcome.out << outcome.err;
}

/// A child process, which is killed if it is still running at the end.
class Process {
 public:
  explicit Process(std::vector<std::string> command, const std::string& directory = ".") {
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, 0, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, 1, (logs_ / "out").c_str(), O_WRONLY | O_CREAT,
                                     0600);
    posix_spawn_file_actions_addopen(&actions, 2, (logs_ / "err").c_str(), O_WRONLY | O_CREAT,
                                     0600);
    posix_spawn_file_actions_addchdir_np(&actions, directory.c_str());
    std::vector<char*> arguments;
    arguments.reserve(command.size() + 1);
    for (std::string& word : command) arguments.push_back(word.data());
    arguments.push_back(nullptr);
    const int error =
        posix_spawnp(&id_, arguments[0], &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw std::runtime_error("cannot start " + command.front());
  }
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process() {
    if (!running()) return;
    signal(SIGKILL);
    waitpid(id_, nullptr, 0);
  }

  void signal(int number) const {
    if (!ended_) kill(id_, number);
  }

  bool running() {
    ended_ = ended_ || waitpid(id_, &status_, WNOHANG) != 0;
    return !ended_;
  }

  /// Waits until `condition` holds or the process ends, and says whether it is still running.
  template <class Condition>
  bool wait_until(const Condition& condition) {
    while (running() && !condition()) std::this_thread::sleep_for(std::chrono::microseconds(200));
    return running();
  }

  std::string err() const { return contents_of(logs_ / "err"); }

  Outcome wait() {
    if (!ended_) waitpid(id_, &status_, 0);
    ended_ = true;
    return {WIFEXITED(status_) ? WEXITSTATUS(status_) : 128 + WTERMSIG(status_),
            contents_of(logs_ / "out"), err()};
  }

 private:
  TempDir logs_;
  pid_t id_ = 0;
  int status_ = 0;
  bool ended_ = false;
};

/// Matches an Outcome with this exit code, and all of `parts` on standard error.
template <class... Parts>
auto exits_with(int code, const Parts&... parts) {
  return testing::AllOf(testing::Field("exit_code", &Outcome::exit_code, code),
                        testing::Field("err", &Outcome::err, testing::HasSubstr(parts))...);
}

}  // namespace lacuna::test
