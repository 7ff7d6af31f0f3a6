#pragma once

#include <lacuna/train/distributed/collective.h>

#include <algorithm>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

namespace lacuna::test {

/// Ranks that are threads of this process.
class ThreadRank final : public Collective {
 public:
  /// Runs `body` on each rank, and returns the error that each ended with, or "".
  static std::vector<std::string> run(int size, const std::function<void(Collective&)>& body) {
    Board board{.sends = std::vector<std::span<const Bytes>>(size)};
    std::vector<std::string> errors(size);
    const auto run_rank = [&](int rank) {
      ThreadRank self(rank, size, board);
      try {
        body(self);
        self.barrier();
      } catch (...) {
        errors[rank] = message_of(self.fail(std::current_exception()));
      }
    };
    std::vector<std::thread> threads(size);
    for (int rank = 0; rank < size; ++rank) threads[rank] = std::thread(run_rank, rank);
    for (std::thread& thread : threads) thread.join();
    return errors;
  }

 private:
  struct Board {
    std::vector<std::span<const Bytes>> sends;
    std::mutex mutex;
    std::condition_variable changed;
    Index arrivals = 0;
  };

  ThreadRank(int rank, int size, Board& board) : Collective(rank, size), board_(&board) {}

  static std::string message_of(const std::exception_ptr& error) {
    try {
      std::rethrow_exception(error);
    } catch (const std::exception& cause) {
      return cause.what();
    }
  }

  bool exchange_headers(Bytes own, Buffer all, std::optional<std::chrono::seconds>) override {
    std::vector<Buffer> receives(size());
    for (int r = 0; r < size(); ++r) receives[r] = all.subspan(r * own.size(), own.size());
    std::ranges::copy(own, receives[rank()].begin());
    exchange(std::vector(size(), own), receives);
    return true;
  }

  void exchange(std::span<const Bytes> sends, std::span<const Buffer> receives) override {
    board_->sends[rank()] = sends;
    meet();
    for (int r = 0; r < size(); ++r) {
      if (r == rank()) continue;
      const Bytes sent = board_->sends[r][rank()];
      if (sent.size() != receives[r].size()) std::terminate();  // MPI would hang or abort
      std::ranges::copy(sent, receives[r].begin());
    }
    meet();
  }

  void meet() {
    std::unique_lock lock(board_->mutex);
    const Index everyone = (board_->arrivals++ / size() + 1) * size();
    if (board_->arrivals == everyone) board_->changed.notify_all();
    board_->changed.wait(lock, [&] { return board_->arrivals >= everyone; });
  }

  Board* board_;
};

}  // namespace lacuna::test
