#include <lacuna/io/safetensors_format.h>

#include <fmt/core.h>
#include <xxhash.h>

namespace lacuna::safetensors {

std::optional<Index> byte_size(TensorType type, const std::vector<Index>& shape) {
  Index bytes = info(type).bytes;
  for (const Index extent : shape) {
    if (extent < 0 || __builtin_mul_overflow(bytes, extent, &bytes)) return std::nullopt;
  }
  return bytes;
}

std::string describe_shape(const std::vector<Index>& shape) {
  std::string text;
  for (const Index extent : shape) {
    if (!text.empty()) text += ", ";
    text += extent == -1 ? "any" : std::to_string(extent);
  }
  return "[" + text + "]";
}

std::string checksum(const Metadata& metadata, const TensorMap& tensors) {
  std::vector<XXH64_hash_t> parts;
  const auto add = [&](std::string_view bytes) {
    parts.push_back(XXH3_64bits(bytes.data(), bytes.size()));
  };
  for (const auto& [key, value] : metadata) {
    if (key == kChecksumKey) continue;
    add(key);
    add(value);
  }
  for (const auto& [name, tensor] : tensors) {
    add(name);
    add(info(tensor.type).name);
    add(describe_shape(tensor.shape));
    add(tensor.bytes);
  }
  return fmt::format("xxh3:{:016x}",
                     XXH3_64bits(parts.data(), parts.size() * sizeof(XXH64_hash_t)));
}

}  // namespace lacuna::safetensors
