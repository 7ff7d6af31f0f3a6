#pragma once

#include <lacuna/core/function_ref.h>

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace lacuna {

/// Appends fields to a string in Protocol Buffers' wire format, and allocates only to grow it. ONNX
/// and TensorBoard need no more than this, which would not justify libprotobuf and its compiler.
class ProtobufWriter {
 public:
  explicit ProtobufWriter(std::string& out) : out_(&out) {}

  /// An int32, int64 or enum.
  void integer(int field, std::int64_t value);
  void float32(int field, float value);
  void float64(int field, double value);
  /// A string, bytes, or a message that is already encoded.
  void bytes(int field, std::string_view value);
  /// The values as they lie in memory: a repeated float or double, or raw bytes.
  template <class T>
  void packed(int field, std::span<const T> values) {
    bytes(field, {reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  }
  /// A nested message, of the fields that `write_fields` gives to this writer.
  void message(int field, FunctionRef<void()> write_fields);

 private:
  std::string* out_;
};

}  // namespace lacuna
