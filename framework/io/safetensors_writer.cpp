#include <lacuna/core/error.h>
#include <lacuna/core/json.h>
#include <lacuna/core/text.h>
#include <lacuna/io/atomic_file.h>
#include <lacuna/io/file_limits.h>
#include <lacuna/io/safetensors_format.h>

#include <fmt/core.h>

#include <algorithm>

namespace lacuna {
namespace {

// What a reader will see of a text: JSON replaces bytes that are not UTF-8.
std::string after_json(const std::string& text) { return parse_json(to_json(text), "text").text(); }

}  // namespace

SafetensorsWriter::SafetensorsWriter(FileKind kind)
    : metadata_{{safetensors::kFormatKey, std::string(kind.format)},
                {safetensors::kVersionKey, std::to_string(kind.version)}} {}

void SafetensorsWriter::set_metadata(const std::string& key, std::string value) {
  if (key == safetensors::kFormatKey || key == safetensors::kVersionKey ||
      key == safetensors::kChecksumKey) {
    throw Error(fmt::format("the metadata key {} is reserved", quote(key)));
  }
  value = after_json(value);
  metadata_[after_json(key)] = std::move(value);
}

void SafetensorsWriter::add(const std::string& name, ConstMatrixView matrix) {
  if (matrix.stride != matrix.cols) {
    const auto packed = std::make_shared<const Matrix>(matrix);
    owned_.push_back(packed);
    matrix = packed->view();
  }
  add(name, std::span(matrix.data, matrix.size()), {matrix.rows, matrix.cols});
}

void SafetensorsWriter::add(const std::string& name, TensorView tensor) {
  if (safetensors::byte_size(tensor.type, tensor.shape) != std::ssize(tensor.bytes)) {
    throw Error(fmt::format("the tensor {} has {} bytes, which is not the shape {}", quote(name),
                            tensor.bytes.size(), safetensors::describe_shape(tensor.shape)));
  }
  if (name == safetensors::kMetadataEntry || after_json(name) != name ||
      !tensors_.emplace(name, std::move(tensor)).second) {
    throw Error(fmt::format("the tensor name {} is taken, or is not UTF-8", quote(name)));
  }
}

void SafetensorsWriter::emit(FunctionRef<void(std::string_view)> write) const {
  std::vector<const TensorMap::value_type*> order;
  for (const auto& entry : tensors_) order.push_back(&entry);
  std::ranges::stable_sort(order, {}, [](const auto* entry) { return entry->second.type; });

  Value metadata = Value::map();
  for (const auto& [key, value] : metadata_) metadata.append(key, value);
  metadata.append(safetensors::kChecksumKey, safetensors::checksum(metadata_, tensors_));
  Value header = Value::map();
  header.append(safetensors::kMetadataEntry, std::move(metadata));
  std::size_t offset = 0;
  for (const auto* entry : order) {
    const TensorView& tensor = entry->second;
    header.append(
        entry->first,
        Value::map({{"dtype", safetensors::info(tensor.type).name},
                    {"shape", tensor.shape},
                    {"data_offsets", Value::list({offset, offset + tensor.bytes.size()})}}));
    offset += tensor.bytes.size();
  }

  // The values start on a cache line.
  std::string json = to_json(header);
  const Index length = round_up(std::ssize(json) + 8, 64) - 8;
  if (length > limits::kSafetensorsHeaderBytes) {
    throw Error(fmt::format("names and metadata take {}, and a safetensors file may hold {}",
                            format_bytes(static_cast<double>(length)),
                            format_bytes(limits::kSafetensorsHeaderBytes)));
  }
  json.resize(length, ' ');
  write({reinterpret_cast<const char*>(&length), sizeof length});
  write(json);
  for (const auto* entry : order) write(entry->second.bytes);
}

void SafetensorsWriter::save(const std::string& path) const {
  AtomicFile file(path);
  emit([&](std::string_view bytes) { file.write(bytes); });
  file.commit();
}

std::string SafetensorsWriter::to_bytes() const {
  std::string all;
  emit([&](std::string_view bytes) { all += bytes; });
  return all;
}

}  // namespace lacuna
