// An event file is a series of TFRecords, each an Event of TensorFlow's event.proto.
#include <lacuna/core/error.h>
#include <lacuna/io/atomic_file.h>
#include <lacuna/io/protobuf.h>
#include <lacuna/report/event_file.h>

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstring>
#include <filesystem>

namespace lacuna {
namespace {

// The numbers of the messages' fields.
namespace event_field {
enum { wall_time = 1, step = 2, file_version = 3, summary = 5, session_log = 7 };
}
namespace summary_field {
enum { value = 1 };
}
namespace value_field {
enum { tag = 1, simple_value = 2, histo = 5 };
}
namespace histogram_field {
enum { min = 1, max, num, sum, sum_squares, bucket_limit, bucket };
}
namespace session_field {
enum { status = 1 };
}

constexpr std::string_view kEventFilePrefix = "events.out.tfevents.";
constexpr std::string_view kEventFileSuffix = ".lacuna";
constexpr int kOpeningEvents = 2;  // of a file, before its summaries
// A record is its length, a checksum of that, the event, and a checksum of the event.
constexpr std::size_t kRecordHeader = sizeof(std::uint64_t) + sizeof(std::uint32_t);
constexpr std::size_t kRecordFrame = kRecordHeader + sizeof(std::uint32_t);

std::uint32_t masked_crc32c(std::string_view bytes) {
  static constexpr auto kTable = [] {
    std::array<std::uint32_t, 256> table{};
    for (std::uint32_t byte = 0; byte < table.size(); ++byte) {
      std::uint32_t crc = byte;
      for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) * 0x82f63b78U);
      table[byte] = crc;
    }
    return table;
  }();
  std::uint32_t crc = ~0U;
  for (const char byte : bytes)
    crc = (crc >> 8) ^ kTable[(crc ^ static_cast<std::uint8_t>(byte)) & 0xffU];
  return std::rotr(~crc, 15) + 0xa282ead8U;
}

template <class T>
void append_raw(std::string& bytes, T number) {
  bytes.append(reinterpret_cast<const char*>(&number), sizeof number);
}

template <class T>
T read_raw(std::string_view bytes) {
  T number;
  std::memcpy(&number, bytes.data(), sizeof number);
  return number;
}

// The event at the start of `bytes`, unless it was cut off or damaged.
std::optional<std::string_view> first_event(std::string_view bytes) {
  if (bytes.size() < kRecordFrame) return std::nullopt;
  const auto size = read_raw<std::uint64_t>(bytes);
  if (size > bytes.size() - kRecordFrame) return std::nullopt;
  const std::string_view event = bytes.substr(kRecordHeader, size);
  const auto checksum = read_raw<std::uint32_t>(bytes.substr(kRecordHeader + size));
  return checksum == masked_crc32c(event) ? std::optional(event) : std::nullopt;
}

double seconds_since_1970() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

}  // namespace

void EventSummary::scalar(std::string_view tag, std::optional<double> value) {
  if (!value) return;
  ProtobufWriter out(bytes_);
  out.message(summary_field::value, [&] {
    out.bytes(value_field::tag, tag);
    out.float32(value_field::simple_value, static_cast<float>(*value));
  });
}

void EventSummary::histogram(std::string_view tag, std::span<const float> values) {
  constexpr Index kBuckets = 30;
  double sum = 0;
  double squares = 0;
  for (const double value : values) {
    sum += value;
    squares += value * value;
  }
  if (values.empty() || !std::isfinite(squares)) return;
  const float least = std::ranges::min(values);
  const float most = std::ranges::max(values);
  const double width = (double{most} - least) / kBuckets;
  const Index buckets = width > 0 ? kBuckets : 1;
  std::array<double, kBuckets> limits{};
  std::array<double, kBuckets> counts{};
  for (Index i = 0; i < buckets; ++i) {
    limits[i] = most - width * static_cast<double>(buckets - 1 - i);
  }
  for (const double value : values) {
    ++counts[width > 0 ? std::min(static_cast<Index>((value - least) / width), buckets - 1) : 0];
  }

  ProtobufWriter out(bytes_);
  out.message(summary_field::value, [&] {
    out.bytes(value_field::tag, tag);
    out.message(value_field::histo, [&] {
      out.float64(histogram_field::min, least);
      out.float64(histogram_field::max, most);
      out.float64(histogram_field::num, static_cast<double>(values.size()));
      out.float64(histogram_field::sum, sum);
      out.float64(histogram_field::sum_squares, squares);
      out.packed<double>(histogram_field::bucket_limit, std::span(limits).first(buckets));
      out.packed<double>(histogram_field::bucket, std::span(counts).first(buckets));
    });
  });
}

EventFile::EventFile(const std::string& directory, Index first_step)
    // TensorBoard reads files in the order of their names, so the clock must not decide that.
    : path_(fmt::format("{}/{}{:06}.{:.0f}{}", directory, kEventFilePrefix,
                        event_files(directory).size(), seconds_since_1970(), kEventFileSuffix)) {
  constexpr int kSessionStart = 1;
  std::error_code reported_below;
  std::filesystem::create_directories(directory, reported_below);
  file_ = Descriptor(::open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  if (!file_) throw Error(system_failure("create", path_));
  write_event(first_step, event_field::file_version, "brain.Event:2");
  std::string session_log;
  ProtobufWriter(session_log).integer(session_field::status, kSessionStart);
  write_event(first_step, event_field::session_log, session_log);
}

void EventFile::write(Index step, const EventSummary& summary) {
  write_event(step, event_field::summary, summary.bytes());
}

void EventFile::write_event(Index step, int field, std::string_view content) {
  event_.clear();
  ProtobufWriter out(event_);
  out.float64(event_field::wall_time, seconds_since_1970());
  out.integer(event_field::step, step);
  out.bytes(field, content);
  record_.clear();
  append_raw(record_, std::uint64_t{event_.size()});
  append_raw(record_, masked_crc32c(record_));
  record_ += event_;
  append_raw(record_, masked_crc32c(event_));
  file_.write(record_, path_);
}

std::vector<std::string> event_files(const std::string& directory) {
  std::vector<std::string> paths;
  std::error_code no_folder;
  for (const auto& entry : std::filesystem::directory_iterator(directory, no_folder)) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with(kEventFilePrefix) && name.ends_with(kEventFileSuffix)) {
      paths.push_back(entry.path().string());
    }
  }
  std::ranges::sort(paths);
  return paths;
}

void keep_first_summaries(const std::string& directory, Index count) {
  for (const std::string& path : event_files(directory)) {
    if (count == 0) {
      std::filesystem::remove(path);
      continue;
    }
    const std::string bytes = read_file(path);
    std::size_t kept = 0;
    for (int read = 1; count > 0; ++read) {
      const std::optional<std::string_view> event =
          first_event(std::string_view(bytes).substr(kept));
      if (!event) break;
      kept += kRecordFrame + event->size();
      if (read > kOpeningEvents) --count;
    }
    if (kept < bytes.size()) std::filesystem::resize_file(path, kept);
  }
}

}  // namespace lacuna
