#include <lacuna/train/distributed/collective.h>
#include <lacuna/train/optimizer.h>

#include <fmt/core.h>

#include <algorithm>
#include <new>
#include <string>

namespace lacuna {

bool Collective::any(bool own) { return std::ranges::max(all_gather_one<int>(own ? 1 : 0)) != 0; }

void Collective::broadcast(Buffer buffer) {
  barrier();
  const std::vector<Bytes> sends(size_, rank_ == 0 ? buffer : Bytes());
  std::vector<Buffer> receives(size_);
  receives[0] = buffer;
  all_to_all(sends, receives);
}

void Collective::all_to_all(std::span<const Bytes> sends, std::span<const Buffer> receives) {
  for (int r = 0; r < size_; ++r) bytes_sent_ += r == rank_ ? 0 : std::ssize(sends[r]);
  exchange(sends, receives);
}

std::exception_ptr Collective::fail(const std::exception_ptr& error,
                                    std::chrono::seconds patience) {
  if (failure_) return failure_;
  Status status = Status::failed;
  std::string text;
  try {
    std::rethrow_exception(error);
  } catch (const std::bad_alloc&) {
    text = "out of memory; 'lacuna check CONFIG' shows what a run needs";
  } catch (const std::exception& cause) {
    text = cause.what();
    if (dynamic_cast<const InputError*>(&cause) != nullptr) status = Status::wrong_input;
    if (dynamic_cast<const NonFinite*>(&cause) != nullptr) status = Status::not_finite;
    if (dynamic_cast<const Interrupted*>(&cause) != nullptr) status = Status::interrupted;
  }
  const Bytes message = std::as_bytes(std::span(text));
  // All ranks stop at one step, and rank 0 may then take long over the checkpoint.
  const bool waits = status == Status::interrupted;
  if (send_header(status, message, waits ? std::nullopt : std::optional(patience)))
    agree_on_failure(message);
  return failure_;
}

bool Collective::send_header(Status status, Bytes message,
                             std::optional<std::chrono::seconds> patience) {
  own_header_ = {status, std::ssize(message)};
  std::copy_n(message.begin(), std::min(message.size(), own_header_.start.size()),
              own_header_.start.begin());
  bytes_sent_ += static_cast<Index>(sizeof(Header)) * (size_ - 1);
  return exchange_headers(std::as_bytes(std::span(&own_header_, 1)),
                          std::as_writable_bytes(std::span(headers_)), patience);
}

void Collective::announce(Bytes message) {
  if (!failure_) {
    send_header(Status::fine, message, std::nullopt);
    const auto is_fine = [](const Header& header) { return header.status == Status::fine; };
    if (std::ranges::all_of(headers_, is_fine)) return;
    agree_on_failure({});
  }
  std::rethrow_exception(failure_);
}

void Collective::deliver(Bytes message, std::span<const Buffer> buffers) {
  const auto fits = [&](Bytes bytes) { return bytes.size() <= own_header_.start.size(); };
  if (std::ranges::all_of(buffers, fits)) {
    for (int r = 0; r < size_; ++r)
      std::copy_n(headers_[r].start.begin(), buffers[r].size(), buffers[r].begin());
    return;
  }
  std::ranges::copy(message, buffers[rank_].begin());
  all_to_all(std::vector(size_, message), buffers);
}

void Collective::agree_on_failure(Bytes own_message) {
  std::vector<std::string> texts(size_);
  std::vector<Buffer> buffers;
  int culprit = -1;
  bool all_failed = true;
  for (int r = 0; r < size_; ++r) {
    const bool failed = headers_[r].status != Status::fine;
    if (failed) texts[r].resize(headers_[r].size);
    if (failed && culprit < 0) culprit = r;
    all_failed &= failed;
    buffers.push_back(std::as_writable_bytes(std::span(texts[r])));
  }
  deliver(own_message, buffers);

  const std::string text =
      all_failed ? texts[0] : fmt::format("rank {}: {}", culprit, texts[culprit]);
  switch (headers_[culprit].status) {
    case Status::wrong_input:
      failure_ = std::make_exception_ptr(InputError(text));
      break;
    case Status::not_finite:
      failure_ = std::make_exception_ptr(NonFinite(text));
      break;
    case Status::interrupted:
      failure_ = std::make_exception_ptr(Interrupted(text));
      break;
    default:
      failure_ = std::make_exception_ptr(Error(text));
  }
}

}  // namespace lacuna
