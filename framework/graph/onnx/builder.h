#pragma once

#include <lacuna/core/index.h>

#include <span>
#include <string>
#include <string_view>
#include <unordered_set>
#include <variant>
#include <vector>

namespace lacuna {

/// The element types in use, by ONNX's numbers.
enum class OnnxType { float32 = 1, int32 = 6, int64 = 7, float64 = 11 };

/// A value in an ONNX graph. Without a name it stands for an optional input that is left out.
struct OnnxTensor {
  std::string name;
};

struct OnnxAttribute {
  std::string_view name;
  std::variant<Index, float, std::string_view, std::vector<Index>> value;
};

/// Writes an ONNX model node by node, in opset 17. A name that is taken gets a suffix, as in "x_2".
/// Whatever would take the file beyond `kMostBytes` throws InputError.
class OnnxBuilder {
 public:
  using Dims = std::vector<Index>;
  static constexpr Index kMostBytes = (Index{1} << 31) - 1;  ///< Protobuf's limit.

  /// `dims` follow a free first dimension, the batch.
  OnnxTensor input(std::string_view name, OnnxType type, const Dims& dims);
  /// Gives out a float32 tensor of [batch, cols].
  OnnxTensor output(std::string_view name, const OnnxTensor& value, Index cols);
  void metadata(std::string_view key, std::string_view value);

  /// Constants, in row-major order. Without `dims` they are vectors.
  OnnxTensor floats(std::span<const float> values, const Dims& dims = {},
                    std::string_view name = "floats");
  OnnxTensor doubles(std::span<const double> values);
  OnnxTensor integers(const std::vector<Index>& values, const Dims& dims = {});
  OnnxTensor scalar(float value);
  OnnxTensor integer(Index value);

  /// Adds a node of one of ONNX's operators, such as "Add", and returns its first output.
  OnnxTensor op(std::string_view type, const std::vector<OnnxTensor>& inputs,
                const std::vector<OnnxAttribute>& attributes = {});
  /// The same for an operator with several outputs.
  std::vector<OnnxTensor> op_with_outputs(Index count, std::string_view type,
                                          const std::vector<OnnxTensor>& inputs,
                                          const std::vector<OnnxAttribute>& attributes = {});

  OnnxTensor cast(const OnnxTensor& x, OnnxType type);
  OnnxTensor clip(const OnnxTensor& x, float limit);  ///< To within ±limit.
  /// A dimension of 0 stays as it is, and one of -1 takes what is left.
  OnnxTensor reshape(const OnnxTensor& x, const Dims& dims);
  OnnxTensor transpose(const OnnxTensor& x, const Dims& order);
  /// These two work along the last axis.
  OnnxTensor concat(const std::vector<OnnxTensor>& parts);
  OnnxTensor take(const OnnxTensor& x, const std::vector<Index>& positions);

  /// Throws InputError unless this many more bytes fit in the file.
  void require_room(Index bytes) const;
  /// The bytes of the file.
  std::string finish() &&;

 private:
  OnnxTensor claim(std::string_view name);
  OnnxTensor constant(std::string_view name, OnnxType type, const Dims& dims,
                      std::span<const std::byte> bytes);
  void add_node(std::string_view type, const std::vector<OnnxTensor>& inputs,
                const std::vector<OnnxTensor>& outputs,
                const std::vector<OnnxAttribute>& attributes);

  std::string graph_;     // the fields of a GraphProto
  std::string metadata_;  // fields of the ModelProto
  std::unordered_set<std::string> names_;
};

}  // namespace lacuna
