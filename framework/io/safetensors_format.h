#pragma once

#include <lacuna/io/safetensors.h>

#include <array>
#include <bit>
#include <optional>

/// What the reader and the writer of safetensors agree on.
namespace lacuna::safetensors {

static_assert(std::endian::native == std::endian::little,
              "tensors are stored as they lie in memory");

struct TypeInfo {
  std::string_view name;
  Index bytes;
};

/// In the order of TensorType: widest first, which keeps every tensor aligned.
constexpr std::array<TypeInfo, 5> kTypes{
    {{"F64", 8}, {"I64", 8}, {"F32", 4}, {"I32", 4}, {"U8", 1}}};

constexpr const TypeInfo& info(TensorType type) { return kTypes[static_cast<std::size_t>(type)]; }

constexpr const char* kMetadataEntry = "__metadata__";
constexpr const char* kFormatKey = "format";
constexpr const char* kVersionKey = "format_version";
constexpr const char* kChecksumKey = "checksum";

/// Nothing if an extent is negative or the size overflows.
std::optional<Index> byte_size(TensorType type, const std::vector<Index>& shape);

/// "[3, 4]", with "any" for -1.
std::string describe_shape(const std::vector<Index>& shape);

/// Covers all metadata but itself, and each tensor's name, type, shape and values. It does not
/// depend on their order in the file, so it still holds after another tool has saved them again.
std::string checksum(const Metadata& metadata, const TensorMap& tensors);

}  // namespace lacuna::safetensors
