#pragma once

#include <lacuna/core/index.h>

#include <array>
#include <chrono>
#include <cstddef>
#include <exception>
#include <optional>
#include <span>
#include <type_traits>
#include <vector>

namespace lacuna {

/// The processes of one run, as one of them sees them. Every rank makes the same calls in the same
/// order, from one thread.
///
/// A rank that cannot go on calls `fail`. The others then throw its error from their next
/// `all_gather`, so that none waits for ever.
class Collective {
 public:
  using Bytes = std::span<const std::byte>;
  using Buffer = std::span<std::byte>;

  Collective(const Collective&) = delete;
  Collective& operator=(const Collective&) = delete;
  virtual ~Collective() = default;

  int rank() const { return rank_; }
  int size() const { return size_; }
  /// To other ranks, so far.
  Index bytes_sent() const { return bytes_sent_; }

  /// The list of each rank, in the order of the ranks. Their lengths may differ.
  template <class T>
  requires std::is_trivially_copyable_v<T> std::vector<std::vector<T>> all_gather(
      const std::vector<T>& own) {
    const Bytes bytes = std::as_bytes(std::span(own));
    announce(bytes);
    std::vector<std::vector<T>> lists(size_);
    std::vector<Buffer> buffers;
    for (int r = 0; r < size_; ++r) {
      lists[r].resize(headers_[r].size / sizeof(T));
      buffers.push_back(std::as_writable_bytes(std::span(lists[r])));
    }
    deliver(bytes, buffers);
    return lists;
  }

  /// The value of each rank.
  template <class T>
  std::vector<T> all_gather_one(const T& own) {
    std::vector<T> values;
    for (const std::vector<T>& list : all_gather(std::vector<T>(1, own))) values.push_back(list[0]);
    return values;
  }

  /// Whether it is true on any rank.
  bool any(bool own);
  void barrier() { announce({}); }
  /// Overwrites the buffer with rank 0's, which must have the same size.
  void broadcast(Buffer buffer);
  /// Sends `sends[r]` to each other rank r, and fills `receives[r]` from it. Both ends must know
  /// the size. It does not look for failures, so call it right after something that does.
  void all_to_all(std::span<const Bytes> sends, std::span<const Buffer> receives);

  /// Ends the run on every rank, and returns the error that all of them now agree on: that of the
  /// lowest rank that failed. Returns null if the others do not answer in time. Exiting is then
  /// the only way to end them.
  std::exception_ptr fail(const std::exception_ptr& error,
                          std::chrono::seconds patience = std::chrono::seconds(10));

 protected:
  Collective(int rank, int size) : rank_(rank), size_(size), headers_(size) {}

  /// Fills `all` with each rank's `own`, which are of one size. Returns false if that takes longer
  /// than `patience`; no call follows then.
  virtual bool exchange_headers(Bytes own, Buffer all,
                                std::optional<std::chrono::seconds> patience) = 0;
  /// Does the work of `all_to_all`. The entries of this rank itself are to be left alone.
  virtual void exchange(std::span<const Bytes> sends, std::span<const Buffer> receives) = 0;

 private:
  enum class Status : Index { fine, failed, wrong_input, not_finite, interrupted };
  // What opens every call. A short message fits in it, and needs no second round.
  struct Header {
    Status status = Status::fine;
    Index size = 0;
    std::array<std::byte, 16> start{};
  };

  bool send_header(Status status, Bytes message, std::optional<std::chrono::seconds> patience);
  void announce(Bytes message);
  void deliver(Bytes message, std::span<const Buffer> buffers);
  void agree_on_failure(Bytes own_message);

  int rank_;
  int size_;
  Index bytes_sent_ = 0;
  Header own_header_;
  std::vector<Header> headers_;
  std::exception_ptr failure_;
};

/// Whether this process is the one that writes and prints: rank 0, or the only one.
inline bool leads(const Collective* ranks) { return ranks == nullptr || ranks->rank() == 0; }

}  // namespace lacuna
