#include <lacuna/core/error.h>
#include <lacuna/io/matrix/npy_header.h>
#include <lacuna/io/matrix/row_source.h>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>

namespace lacuna::matrix_io {
namespace {

struct Half {
  std::uint16_t bits;

  explicit operator float() const {
    // Shifted into a float32, the bits lack only the difference of the exponents' biases.
    const std::uint32_t magnitude = bits & 0x7fffU;
    auto value = std::bit_cast<float>((magnitude << 13) + (112U << 23));
    if (magnitude < 0x0400U) value = static_cast<float>(magnitude) * 0x1p-24F;
    if (magnitude >= 0x7c00U) value = std::bit_cast<float>((magnitude << 13) | 0x7f800000U);
    return (bits & 0x8000U) != 0 ? -value : value;
  }
};

template <class Stored, class T>
void convert_items(const char* bytes, bool is_swapped, std::span<T> out, const std::string& name) {
  for (std::size_t i = 0; i < out.size(); ++i) {
    std::array<char, sizeof(Stored)> item{};
    std::memcpy(item.data(), bytes + i * sizeof(Stored), sizeof(Stored));
    if (is_swapped) std::ranges::reverse(item);
    const auto value = std::bit_cast<Stored>(item);
    if constexpr (std::same_as<Stored, Half>) {
      out[i] = static_cast<float>(value);
    } else {
      out[i] = static_cast<T>(value);  // NOLINT(bugprone-signed-char-misuse): int8 is a number
    }
    if constexpr (std::same_as<Stored, double> && std::same_as<T, float>) {
      if (std::isinf(out[i]) && !to_float32(value)) {
        throw InputError(
            fmt::format("{}: the value {} is too large for float32; rescale the "
                        "values, or write a missing one as NaN",
                        name, value));
      }
    }
  }
}

}  // namespace

template <class T>
void decode_npy(const NpyHeader& header, const char* bytes, std::span<T> out,
                const std::string& name) {
  const auto convert_if = [&]<class Stored>(char kind, Stored) {
    if (header.kind != kind || header.item_bytes != sizeof(Stored)) return false;
    convert_items<Stored>(bytes, header.is_swapped, out, name);
    return true;
  };
  if (convert_if('i', std::int8_t{}) || convert_if('i', std::int16_t{}) ||
      convert_if('i', std::int32_t{}) || convert_if('i', std::int64_t{}) ||
      convert_if('u', std::uint8_t{}) || convert_if('u', std::uint16_t{}) ||
      convert_if('u', std::uint32_t{}) || convert_if('u', std::uint64_t{})) {
    return;
  }
  if constexpr (std::floating_point<T>) {
    if (convert_if('f', float{}) || convert_if('f', double{}) || convert_if('f', Half{})) return;
    if (header.kind == 'b') {
      std::transform(bytes, bytes + out.size(), out.begin(), [](char c) { return c != 0 ? 1 : 0; });
      return;
    }
  }
  throw InputError(name + (header.is_text()
                               ? ": the array holds text; save numbers, or use a CSV table"
                               : ": the indices of a sparse matrix must be integers"));
}

template void decode_npy(const NpyHeader&, const char*, std::span<float>, const std::string&);
template void decode_npy(const NpyHeader&, const char*, std::span<double>, const std::string&);
template void decode_npy(const NpyHeader&, const char*, std::span<Index>, const std::string&);

}  // namespace lacuna::matrix_io
