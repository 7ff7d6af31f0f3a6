#pragma once

#include <lacuna/core/function_ref.h>
#include <lacuna/core/matrix.h>

#include <concepts>
#include <cstdint>
#include <map>
#include <memory>
#include <ranges>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lacuna {

enum class TensorType { f64, i64, f32, i32, u8 };

template <class T>
consteval TensorType tensor_type_of() {
  if constexpr (std::same_as<T, double>) {
    return TensorType::f64;
  } else if constexpr (std::same_as<T, std::int64_t>) {
    return TensorType::i64;
  } else if constexpr (std::same_as<T, float>) {
    return TensorType::f32;
  } else if constexpr (std::same_as<T, std::int32_t>) {
    return TensorType::i32;
  } else {
    static_assert(std::same_as<T, std::uint8_t>, "a tensor cannot hold this type");
    return TensorType::u8;
  }
}

/// A row-major tensor in memory that someone else owns.
struct TensorView {
  TensorType type = TensorType::f32;
  std::vector<Index> shape;
  std::string_view bytes;
};

/// What a file is for, and the newest version of its contents that this build knows.
struct FileKind {
  std::string_view format;  ///< Such as "lacuna.model".
  int version = 1;
};

using TensorMap = std::map<std::string, TensorView, std::less<>>;
using Metadata = std::map<std::string, std::string, std::less<>>;

/// Writes a safetensors file, with `format`, `format_version` and `checksum` in its metadata.
/// The same contents give the same bytes, in whatever order they were added.
class SafetensorsWriter {
 public:
  explicit SafetensorsWriter(FileKind kind);

  void set_metadata(const std::string& key, std::string value);

  /// Borrows a span or a vector, which must stay as it is until the file is written.
  template <std::ranges::contiguous_range Values>
  requires std::ranges::borrowed_range<Values>
  void add(const std::string& name, Values&& values, std::vector<Index> shape) {
    using T = std::ranges::range_value_t<Values>;
    add(name, TensorView{tensor_type_of<T>(),
                         std::move(shape),
                         {reinterpret_cast<const char*>(std::ranges::data(values)),
                          std::ranges::size(values) * sizeof(T)}});
  }
  /// Takes over values that were made for the file, such as a transposed copy.
  template <class T>
  void add(const std::string& name, std::vector<T>&& values, std::vector<Index> shape) {
    const auto kept = std::make_shared<const std::vector<T>>(std::move(values));
    owned_.push_back(kept);
    add(name, *kept, std::move(shape));
  }
  /// Borrows a matrix as [rows, cols]. One with gaps between its rows is copied.
  void add(const std::string& name, ConstMatrixView matrix);
  void add(const std::string& name, TensorView tensor);

  /// Writes through an AtomicFile.
  void save(const std::string& path) const;
  std::string to_bytes() const;

 private:
  void emit(FunctionRef<void(std::string_view)> write) const;

  Metadata metadata_;
  TensorMap tensors_;
  std::vector<std::shared_ptr<const void>> owned_;
};

/// A safetensors file whose checksum holds. Copies share the memory that tensors point into.
/// Every fault is an InputError that names the file.
class SafetensorsFile {
 public:
  /// Maps a file. Refuses one that is damaged, cut off, of another kind, or newer than `kind`.
  static SafetensorsFile open(const std::string& path, FileKind kind);
  /// The same for bytes in memory. Messages call them `name`.
  static SafetensorsFile from_bytes(std::string bytes, const std::string& name, FileKind kind);

  const std::string& name() const { return name_; }
  int version() const { return version_; }

  const Metadata& metadata() const { return metadata_; }
  const std::string& metadata(std::string_view key) const;

  const TensorMap& tensors() const { return tensors_; }
  bool has(std::string_view tensor) const { return tensors_.contains(tensor); }

  /// The values of a tensor that must have this type and shape. An extent of -1 matches any.
  template <class T>
  std::span<const T> tensor(std::string_view name, const std::vector<Index>& shape) const {
    const std::string_view bytes = require(name, tensor_type_of<T>(), shape).bytes;
    return {reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)};
  }
  ConstMatrixView matrix(std::string_view name, Index rows, Index cols) const;

 private:
  SafetensorsFile(std::string_view bytes, std::shared_ptr<const void> owner, std::string name,
                  FileKind kind);
  const TensorView& require(std::string_view name, TensorType type,
                            const std::vector<Index>& shape) const;

  std::shared_ptr<const void> owner_;
  std::string name_;
  int version_ = 0;
  Metadata metadata_;
  TensorMap tensors_;
};

}  // namespace lacuna
