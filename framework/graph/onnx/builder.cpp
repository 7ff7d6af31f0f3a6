#include <lacuna/core/error.h>
#include <lacuna/core/text.h>
#include <lacuna/graph/onnx/builder.h>
#include <lacuna/io/protobuf.h>

#include <fmt/core.h>

#include <bit>

namespace lacuna {
namespace {

static_assert(std::endian::native == std::endian::little, "tensors are written as they are held");

constexpr int kOnnxIrVersion = 8;
constexpr int kOnnxOpset = 17;

// The numbers of the fields in onnx.proto, by message.
namespace onnx_field {
namespace model {
enum { ir_version = 1, producer_name = 2, graph = 7, opset_import = 8, metadata_props = 14 };
}
namespace opset {
enum { version = 2 };
}
namespace entry {
enum { key = 1, value = 2 };
}
namespace graph {
enum { node = 1, name = 2, initializer = 5, input = 11, output = 12 };
}
namespace node {
enum { input = 1, output = 2, op_type = 4, attribute = 5 };
}
namespace attribute {
enum { name = 1, f = 2, i = 3, s = 4, ints = 8, type = 20 };
enum { float_type = 1, int_type = 2, string_type = 3, ints_type = 7 };
}  // namespace attribute
namespace tensor {
enum { dims = 1, data_type = 2, name = 8, raw_data = 9 };
}
namespace value_info {
enum { name = 1, type = 2 };
}
namespace type {
enum { tensor_type = 1, elem_type = 1, shape = 2, dim = 1, dim_value = 1, dim_param = 2 };
}
}  // namespace onnx_field

// Declares one of the graph's inputs or outputs, as `role` says.
void write_value_info(ProtobufWriter out, int role, const OnnxTensor& tensor, OnnxType element,
                      const OnnxBuilder::Dims& dims) {
  namespace field = onnx_field::type;
  const auto write_shape = [&] {
    out.message(field::dim, [&] { out.bytes(field::dim_param, "batch"); });
    for (const Index size : dims)
      out.message(field::dim, [&] { out.integer(field::dim_value, size); });
  };
  const auto write_type = [&] {
    out.integer(field::elem_type, static_cast<int>(element));
    out.message(field::shape, write_shape);
  };
  out.message(role, [&] {
    out.bytes(onnx_field::value_info::name, tensor.name);
    out.message(onnx_field::value_info::type, [&] { out.message(field::tensor_type, write_type); });
  });
}

void write_attribute(ProtobufWriter out, const OnnxAttribute& attribute) {
  namespace field = onnx_field::attribute;
  out.bytes(field::name, attribute.name);
  if (const auto* integer = std::get_if<Index>(&attribute.value)) {
    out.integer(field::i, *integer);
    out.integer(field::type, field::int_type);
  } else if (const auto* number = std::get_if<float>(&attribute.value)) {
    out.float32(field::f, *number);
    out.integer(field::type, field::float_type);
  } else if (const auto* text = std::get_if<std::string_view>(&attribute.value)) {
    out.bytes(field::s, *text);
    out.integer(field::type, field::string_type);
  } else {
    for (const Index item : std::get<std::vector<Index>>(attribute.value))
      out.integer(field::ints, item);
    out.integer(field::type, field::ints_type);
  }
}

OnnxBuilder::Dims dims_or_vector(const OnnxBuilder::Dims& dims, Index size) {
  return dims.empty() ? OnnxBuilder::Dims{size} : dims;
}

}  // namespace

OnnxTensor OnnxBuilder::claim(std::string_view name) {
  std::string unique(name);
  for (int copy = 2; !names_.insert(unique).second; ++copy) {
    unique = fmt::format("{}_{}", name, copy);
  }
  return {unique};
}

OnnxTensor OnnxBuilder::input(std::string_view name, OnnxType type, const Dims& dims) {
  OnnxTensor tensor = claim(name);
  write_value_info(ProtobufWriter(graph_), onnx_field::graph::input, tensor, type, dims);
  return tensor;
}

OnnxTensor OnnxBuilder::output(std::string_view name, const OnnxTensor& value, Index cols) {
  OnnxTensor tensor = claim(name);
  add_node("Identity", {value}, {tensor}, {});
  write_value_info(ProtobufWriter(graph_), onnx_field::graph::output, tensor, OnnxType::float32,
                   {cols});
  return tensor;
}

void OnnxBuilder::metadata(std::string_view key, std::string_view value) {
  require_room(std::ssize(value));
  ProtobufWriter out(metadata_);
  out.message(onnx_field::model::metadata_props, [&] {
    out.bytes(onnx_field::entry::key, key);
    out.bytes(onnx_field::entry::value, value);
  });
}

OnnxTensor OnnxBuilder::constant(std::string_view name, OnnxType type, const Dims& dims,
                                 std::span<const std::byte> bytes) {
  namespace field = onnx_field::tensor;
  require_room(std::ssize(bytes));
  OnnxTensor tensor = claim(fmt::format("{}:{}", name, names_.size()));
  ProtobufWriter out(graph_);
  out.message(onnx_field::graph::initializer, [&] {
    for (const Index size : dims) out.integer(field::dims, size);
    out.integer(field::data_type, static_cast<int>(type));
    out.bytes(field::name, tensor.name);
    out.packed(field::raw_data, bytes);
  });
  return tensor;
}

OnnxTensor OnnxBuilder::floats(std::span<const float> values, const Dims& dims,
                               std::string_view name) {
  return constant(name, OnnxType::float32, dims_or_vector(dims, std::ssize(values)),
                  std::as_bytes(values));
}

OnnxTensor OnnxBuilder::doubles(std::span<const double> values) {
  return constant("doubles", OnnxType::float64, {std::ssize(values)}, std::as_bytes(values));
}

OnnxTensor OnnxBuilder::integers(const std::vector<Index>& values, const Dims& dims) {
  static_assert(sizeof(Index) == 8);
  return constant("integers", OnnxType::int64, dims_or_vector(dims, std::ssize(values)),
                  std::as_bytes(std::span(values)));
}

OnnxTensor OnnxBuilder::scalar(float value) {
  return constant("scalar", OnnxType::float32, {}, std::as_bytes(std::span(&value, 1)));
}

OnnxTensor OnnxBuilder::integer(Index value) {
  return constant("integer", OnnxType::int64, {}, std::as_bytes(std::span(&value, 1)));
}

void OnnxBuilder::add_node(std::string_view type, const std::vector<OnnxTensor>& inputs,
                           const std::vector<OnnxTensor>& outputs,
                           const std::vector<OnnxAttribute>& attributes) {
  namespace field = onnx_field::node;
  ProtobufWriter out(graph_);
  out.message(onnx_field::graph::node, [&] {
    for (const OnnxTensor& tensor : inputs) out.bytes(field::input, tensor.name);
    for (const OnnxTensor& tensor : outputs) out.bytes(field::output, tensor.name);
    out.bytes(field::op_type, type);
    for (const OnnxAttribute& each : attributes) {
      out.message(field::attribute, [&] { write_attribute(out, each); });
    }
  });
}

std::vector<OnnxTensor> OnnxBuilder::op_with_outputs(Index count, std::string_view type,
                                                     const std::vector<OnnxTensor>& inputs,
                                                     const std::vector<OnnxAttribute>& attributes) {
  std::vector<OnnxTensor> outputs(count);
  for (OnnxTensor& tensor : outputs) tensor = claim(fmt::format("{}:{}", type, names_.size()));
  add_node(type, inputs, outputs, attributes);
  return outputs;
}

OnnxTensor OnnxBuilder::op(std::string_view type, const std::vector<OnnxTensor>& inputs,
                           const std::vector<OnnxAttribute>& attributes) {
  return op_with_outputs(1, type, inputs, attributes).front();
}

OnnxTensor OnnxBuilder::cast(const OnnxTensor& x, OnnxType type) {
  return op("Cast", {x}, {{"to", static_cast<Index>(type)}});
}

OnnxTensor OnnxBuilder::clip(const OnnxTensor& x, float limit) {
  return op("Clip", {x, scalar(-limit), scalar(limit)});
}

OnnxTensor OnnxBuilder::reshape(const OnnxTensor& x, const Dims& dims) {
  return op("Reshape", {x, integers(dims)});
}

OnnxTensor OnnxBuilder::transpose(const OnnxTensor& x, const Dims& order) {
  return op("Transpose", {x}, {{"perm", order}});
}

OnnxTensor OnnxBuilder::concat(const std::vector<OnnxTensor>& parts) {
  return parts.size() == 1 ? parts.front() : op("Concat", parts, {{"axis", -1}});
}

OnnxTensor OnnxBuilder::take(const OnnxTensor& x, const std::vector<Index>& positions) {
  return op("Gather", {x, integers(positions)}, {{"axis", -1}});
}

void OnnxBuilder::require_room(Index bytes) const {
  const Index total = std::ssize(graph_) + std::ssize(metadata_) + bytes;
  if (total <= kMostBytes) return;
  throw InputError(
      fmt::format("an ONNX file holds less than 2 GiB, and this model needs at least {}; use "
                  "narrower layers or fewer features",
                  format_bytes(static_cast<double>(total))));
}

std::string OnnxBuilder::finish() && {
  namespace field = onnx_field::model;
  ProtobufWriter(graph_).bytes(onnx_field::graph::name, "lacuna");
  std::string file;
  ProtobufWriter out(file);
  out.integer(field::ir_version, kOnnxIrVersion);
  out.bytes(field::producer_name, "lacuna");
  out.message(field::opset_import, [&] { out.integer(onnx_field::opset::version, kOnnxOpset); });
  constexpr Index kTagAndLength = 6;
  require_room(std::ssize(file) + kTagAndLength);
  file += metadata_;
  out.bytes(field::graph, graph_);
  return file;
}

}  // namespace lacuna
