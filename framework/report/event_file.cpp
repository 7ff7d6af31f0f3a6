// An event file is a series of TFRecords, each an Event of TensorFlow's event.proto.
#include <lacuna/core/error.h>
#include <lacuna/io/atomic_file.h>
#include <lacuna/report/event_file.h>

#include <fcntl.h>
#include <fmt/core.h>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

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
enum : protozero::pbf_tag_type {
  wall_time = 1,
  step = 2,
  file_version = 3,
  summary = 5,
  session_log = 7
};
}
namespace summary_field {
enum : protozero::pbf_tag_type { value = 1 };
}
namespace value_field {
enum : protozero::pbf_tag_type { tag = 1, simple_value = 2, histo = 5 };
}
namespace histogram_field {
enum : protozero::pbf_tag_type { min = 1, max, num, sum, sum_squares, bucket_limit, bucket };
}
namespace session_field {
enum : protozero::pbf_tag_type { status = 1 };
}

constexpr std::string_view kEventFilePrefix = "events.out.tfevents.";
constexpr std::string_view kEventFileSuffix = ".lacuna";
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

protozero::pbf_writer start_event(std::string& bytes, Index step) {
  bytes.clear();
  protozero::pbf_writer event(bytes);
  event.add_double(event_field::wall_time, seconds_since_1970());
  event.add_int64(event_field::step, step);
  return event;
}

}  // namespace

void EventSummary::scalar(std::string_view tag, std::optional<double> value) {
  if (!value) return;
  protozero::pbf_writer summary(bytes_);
  protozero::pbf_writer point(summary, summary_field::value);
  point.add_string(value_field::tag, tag.data(), tag.size());
  point.add_float(value_field::simple_value, static_cast<float>(*value));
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
  const auto [least, most] = std::ranges::minmax(values);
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

  protozero::pbf_writer summary(bytes_);
  protozero::pbf_writer point(summary, summary_field::value);
  point.add_string(value_field::tag, tag.data(), tag.size());
  protozero::pbf_writer histogram(point, value_field::histo);
  histogram.add_double(histogram_field::min, least);
  histogram.add_double(histogram_field::max, most);
  histogram.add_double(histogram_field::num, static_cast<double>(values.size()));
  histogram.add_double(histogram_field::sum, sum);
  histogram.add_double(histogram_field::sum_squares, squares);
  histogram.add_packed_double(histogram_field::bucket_limit, limits.begin(),
                              limits.begin() + buckets);
  histogram.add_packed_double(histogram_field::bucket, counts.begin(), counts.begin() + buckets);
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
  start_event(event_, first_step).add_string(event_field::file_version, "brain.Event:2");
  write_event();
  {
    protozero::pbf_writer event = start_event(event_, first_step);
    protozero::pbf_writer(event, event_field::session_log)
        .add_enum(session_field::status, kSessionStart);
  }
  write_event();
}

void EventFile::write(Index step, const EventSummary& summary) {
  start_event(event_, step)
      .add_message(event_field::summary, summary.bytes().data(), summary.bytes().size());
  write_event();
}

void EventFile::write_event() {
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
    while (count > 0) {
      const std::optional<std::string_view> event =
          first_event(std::string_view(bytes).substr(kept));
      if (!event) break;
      kept += kRecordFrame + event->size();
      if (protozero::pbf_reader(event->data(), event->size()).next(event_field::summary)) --count;
    }
    if (kept < bytes.size()) std::filesystem::resize_file(path, kept);
  }
}

}  // namespace lacuna
