#include <lacuna/core/error.h>
#include <lacuna/core/json.h>
#include <lacuna/core/text.h>
#include <lacuna/io/file_limits.h>
#include <lacuna/io/input_file.h>
#include <lacuna/io/safetensors_format.h>

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstring>

namespace lacuna {
namespace {

[[noreturn]] void refuse_damaged(const std::string& name, std::string_view sign) {
  throw InputError(
      fmt::format("{}: the file is damaged or cut off: {}; restore it from a copy", name, sign));
}

// Splits a file into its JSON header and its values.
std::pair<std::string_view, std::string_view> split_safetensors(std::string_view bytes,
                                                                const std::string& name) {
  std::uint64_t length = 0;
  if (bytes.size() <= sizeof length) {
    refuse_damaged(name, "it has " + count_of(std::ssize(bytes), "byte"));
  }
  std::memcpy(&length, bytes.data(), sizeof length);
  bytes.remove_prefix(sizeof length);
  if (length > limits::kSafetensorsHeaderBytes || !bytes.starts_with('{')) {
    throw InputError(name + ": this is not a safetensors file, or its start is damaged");
  }
  if (length > bytes.size()) refuse_damaged(name, "it ends within its header");
  // The JSON parser would take a NUL for the end, and leave the rest unchecked.
  if (bytes.find('\0') < length) refuse_damaged(name, "its header holds a NUL byte");
  return {bytes.substr(0, length), bytes.substr(length)};
}

Metadata metadata_of(const Value& header) {
  Metadata metadata;
  if (const Value* entries = header.find(safetensors::kMetadataEntry);
      entries && entries->is_map()) {
    for (Index i = 0; i < entries->size(); ++i) {
      metadata[entries->keys()[i]] = entries->items()[i].text();
    }
  }
  return metadata;
}

int checked_version(const Metadata& metadata, const std::string& name, FileKind kind) {
  const auto format = metadata.find(safetensors::kFormatKey);
  if (format == metadata.end() || format->second != kind.format) {
    throw InputError(fmt::format(
        "{}: expected a {} file, but this one {}", name, kind.format,
        format == metadata.end() ? "states no format" : "has the format " + quote(format->second)));
  }
  int version = 0;
  if (const auto entry = metadata.find(safetensors::kVersionKey); entry != metadata.end()) {
    const std::string& digits = entry->second;
    std::from_chars(digits.data(), digits.data() + digits.size(), version);
  }
  if (version < 1) refuse_damaged(name, "it states no format version");
  if (version > kind.version) {
    throw InputError(
        fmt::format("{}: the file has format version {}, which is newer than the {} "
                    "that this Lacuna reads; upgrade Lacuna",
                    name, version, kind.version));
  }
  return version;
}

// Throws InputError with a bare sign of damage.
TensorView tensor_of(const Value& entry, std::string_view name, std::string_view values) {
  const auto* type = std::ranges::find(safetensors::kTypes, entry.at("dtype").text(),
                                       &safetensors::TypeInfo::name);
  const Value& offsets = entry.at("data_offsets");
  if (type == safetensors::kTypes.end() || offsets.size() != 2 || !entry.at("shape").is_list()) {
    throw InputError(fmt::format("the description of the tensor {} is not valid", quote(name)));
  }
  TensorView tensor{.type = static_cast<TensorType>(type - safetensors::kTypes.begin())};
  for (const Value& extent : entry.at("shape").items()) tensor.shape.push_back(extent.integer());
  const Index begin = offsets.items()[0].integer();
  const Index end = offsets.items()[1].integer();
  if (end > std::ssize(values))
    throw InputError("it ends before the tensor " + quote(name) + " does");
  if (begin < 0 || end < begin ||
      safetensors::byte_size(tensor.type, tensor.shape) != end - begin ||
      std::bit_cast<std::uintptr_t>(values.data() + begin) % type->bytes != 0) {
    throw InputError(fmt::format("the place of the tensor {} does not fit its shape", quote(name)));
  }
  tensor.bytes = values.substr(begin, end - begin);
  return tensor;
}

TensorMap tensors_of(const Value& header, std::string_view values) {
  TensorMap tensors;
  std::size_t total = 0;
  for (Index i = 0; i < header.size(); ++i) {
    const std::string& name = header.keys()[i];
    if (name == safetensors::kMetadataEntry) continue;
    total += (tensors[name] = tensor_of(header.items()[i], name, values)).bytes.size();
  }
  if (total != values.size()) {
    throw InputError(fmt::format("it has {} bytes of values, not {}", values.size(), total));
  }
  return tensors;
}

}  // namespace

SafetensorsFile::SafetensorsFile(std::string_view bytes, std::shared_ptr<const void> owner,
                                 std::string name, FileKind kind)
    : owner_(std::move(owner)), name_(std::move(name)) {
  const auto [json, values] = split_safetensors(bytes, name_);
  Value header;
  try {
    header = parse_json(json, "its header");
    metadata_ = metadata_of(header);
  } catch (const InputError& error) {
    refuse_damaged(name_, error.what());
  }
  // A newer file may hold types or a checksum that this build does not know.
  version_ = checked_version(metadata_, name_, kind);
  try {
    tensors_ = tensors_of(header, values);
  } catch (const InputError& error) {
    refuse_damaged(name_, error.what());
  }
  const auto stated = metadata_.find(safetensors::kChecksumKey);
  if (stated == metadata_.end() || stated->second != safetensors::checksum(metadata_, tensors_)) {
    refuse_damaged(name_, "its checksum does not match its contents");
  }
}

SafetensorsFile SafetensorsFile::open(const std::string& path, FileKind kind) {
  Mapping mapping = InputFile::open(path).map();
  return {mapping.bytes, std::move(mapping.owner), path, kind};
}

SafetensorsFile SafetensorsFile::from_bytes(std::string bytes, const std::string& name,
                                            FileKind kind) {
  const auto kept = std::make_shared<const std::string>(std::move(bytes));
  return {*kept, kept, name, kind};
}

const std::string& SafetensorsFile::metadata(std::string_view key) const {
  const auto found = metadata_.find(key);
  if (found == metadata_.end()) {
    throw InputError(fmt::format("{}: the metadata lacks {}", name_, quote(key)));
  }
  return found->second;
}

const TensorView& SafetensorsFile::require(std::string_view name, TensorType type,
                                           const std::vector<Index>& shape) const {
  const auto found = tensors_.find(name);
  if (found == tensors_.end()) {
    throw InputError(fmt::format("{}: there is no tensor {}", name_, quote(name)));
  }
  const TensorView& stored = found->second;
  const auto matches = [](Index wanted, Index actual) { return wanted == -1 || wanted == actual; };
  if (stored.type != type || !std::ranges::equal(shape, stored.shape, matches)) {
    throw InputError(fmt::format("{}: the tensor {} is {} {}, but {} {} is needed", name_,
                                 quote(name), safetensors::info(stored.type).name,
                                 safetensors::describe_shape(stored.shape),
                                 safetensors::info(type).name, safetensors::describe_shape(shape)));
  }
  return stored;
}

ConstMatrixView SafetensorsFile::matrix(std::string_view name, Index rows, Index cols) const {
  const TensorView& stored = require(name, TensorType::f32, {rows, cols});
  return {reinterpret_cast<const float*>(stored.bytes.data()), stored.shape[0], stored.shape[1]};
}

}  // namespace lacuna
