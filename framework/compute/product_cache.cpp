#include <lacuna/compute/product_cache.h>
#include <lacuna/core/error.h>

#include <dnnl.hpp>
#include <fmt/core.h>
#include <omp.h>

#include <algorithm>
#include <array>
#include <map>
#include <string_view>

namespace lacuna {
namespace {

constexpr std::size_t kMostShapes = 1024;

// oneDNN sizes its kernels and its thread team from the calling thread's OpenMP setting.
class SingleOpenMpThread {
 public:
  SingleOpenMpThread() : saved_(omp_get_max_threads()) { omp_set_num_threads(1); }
  ~SingleOpenMpThread() { omp_set_num_threads(saved_); }
  SingleOpenMpThread(const SingleOpenMpThread&) = delete;
  SingleOpenMpThread& operator=(const SingleOpenMpThread&) = delete;

 private:
  int saved_;
};

dnnl::memory::desc describe_operand(ConstMatrixView matrix, bool transposed) {
  using Dims = dnnl::memory::dims;
  constexpr auto kFloat = dnnl::memory::data_type::f32;
  if (transposed) return {Dims{matrix.cols, matrix.rows}, kFloat, Dims{1, matrix.stride}};
  return {Dims{matrix.rows, matrix.cols}, kFloat, Dims{matrix.stride, 1}};
}

dnnl::matmul::primitive_desc describe_product(const Product& product, const dnnl::engine& engine) {
  dnnl::primitive_attr attributes;
  attributes.set_scratchpad_mode(dnnl::scratchpad_mode::user);
  if (product.accumulate) {
    dnnl::post_ops add_to_result;
    add_to_result.append_sum();
    attributes.set_post_ops(add_to_result);
  }
  const auto a = describe_operand(product.a, product.transpose_a);
  const auto b = describe_operand(product.b, product.transpose_b);
  const auto c = describe_operand(product.c, false);
#if DNNL_VERSION_MAJOR >= 3
  return {engine, a, b, c, attributes};
#else
  return {dnnl::matmul::desc(a, b, c), attributes, engine};
#endif
}

bool is_brgemm(const dnnl::matmul::primitive_desc& description) {
  return std::string_view(description.impl_info_str()).starts_with("brg");
}

Product without_strides(Product product) {
  product.a.stride = product.a.cols;
  product.b.stride = product.b.cols;
  product.c.stride = product.c.cols;
  return product;
}

// oneDNN 2 keeps its fastest kernels for operands without gaps between their rows. On a tile of a
// large product they gain more than it costs to copy the operands together.
bool gains_by_packing(const Product& product, const dnnl::engine& engine) {
  constexpr Index kLeastSide = 64;
  return std::min({product.c.rows, product.c.cols, product.depth()}) >= kLeastSide &&
         !product.transpose_a && !is_brgemm(describe_product(product, engine)) &&
         is_brgemm(describe_product(without_strides(product), engine));
}

// `matrix` itself if it has no gaps, or else `buffer`, in its shape.
template <class T>
BasicMatrixView<T> packed(BasicMatrixView<T> matrix, Matrix& buffer, bool keep_values) {
  if (matrix.stride == matrix.cols) return matrix;
  buffer.resize(matrix.rows, matrix.cols);
  if (keep_values) copy(matrix, buffer);
  return buffer.view();
}

struct Primitive {
  Primitive(const dnnl::matmul::primitive_desc& description, const dnnl::engine& engine, bool pack)
      : packs(pack),
        matmul(description),
        a(description.src_desc(), engine, nullptr),
        b(description.weights_desc(), engine, nullptr),
        c(description.dst_desc(), engine, nullptr),
        scratchpad(description.scratchpad_desc(), engine, nullptr),
        scratchpad_floats(
            ceil_div(static_cast<Index>(description.scratchpad_desc().get_size()), sizeof(float))),
        implementation(description.impl_info_str()) {}

  bool packs;
  dnnl::matmul matmul;
  dnnl::memory a, b, c, scratchpad;
  Index scratchpad_floats;
  std::string implementation;
};

}  // namespace

struct ProductCache::Primitives {
  dnnl::engine engine{dnnl::engine::kind::cpu, 0};
  dnnl::stream stream{engine};
  std::map<std::array<Index, 7>, Primitive> by_shape;
  Matrix scratchpad;
  Matrix packed_a, packed_b, packed_c;

  Primitive& find(const Product& product) {
    const Index form = (product.transpose_a ? 1 : 0) | (product.transpose_b ? 2 : 0) |
                       (product.accumulate ? 4 : 0);
    const std::array key{product.c.rows,
                         product.c.cols,
                         product.depth(),
                         product.a.stride,
                         product.b.stride,
                         product.c.stride,
                         form};
    if (const auto found = by_shape.find(key); found != by_shape.end()) return found->second;
    if (by_shape.size() == kMostShapes) by_shape.clear();
    const bool pack = gains_by_packing(product, engine);
    const auto description = describe_product(pack ? without_strides(product) : product, engine);
    return by_shape.try_emplace(key, description, engine, pack).first->second;
  }
};

void check_shapes(const Product& product) {
  const auto shape = [](ConstMatrixView matrix, bool transposed) {
    return transposed ? std::array{matrix.cols, matrix.rows} : std::array{matrix.rows, matrix.cols};
  };
  const auto a = shape(product.a, product.transpose_a);
  const auto b = shape(product.b, product.transpose_b);
  if (a[1] != b[0] || a[0] != product.c.rows || b[1] != product.c.cols) {
    throw InputError(fmt::format("cannot multiply [{}, {}] by [{}, {}] into [{}, {}]", a[0], a[1],
                                 b[0], b[1], product.c.rows, product.c.cols));
  }
}

ProductCache::ProductCache() = default;
ProductCache::~ProductCache() = default;

ProductCache::Primitives& ProductCache::primitives() {
  if (!primitives_) primitives_ = std::make_unique<Primitives>();
  return *primitives_;
}

void ProductCache::run(const Product& product) {
  check_shapes(product);
  if (product.c.size() == 0) return;
  if (product.depth() == 0) {
    if (!product.accumulate) fill(product.c, 0);
    return;
  }
  const SingleOpenMpThread single;
  Primitives& cache = primitives();
  Primitive& primitive = cache.find(product);
  cache.scratchpad.resize(1, primitive.scratchpad_floats);
  Product operands = product;
  if (primitive.packs) {
    operands.a = packed(product.a, cache.packed_a, true);
    operands.b = packed(product.b, cache.packed_b, true);
    operands.c = packed(product.c, cache.packed_c, product.accumulate);
  }
  // oneDNN has no read-only handle; it does not write to its sources.
  primitive.a.set_data_handle(const_cast<float*>(operands.a.data));
  primitive.b.set_data_handle(const_cast<float*>(operands.b.data));
  primitive.c.set_data_handle(operands.c.data);
  primitive.scratchpad.set_data_handle(cache.scratchpad.data());
  // The C call takes a plain array, where the C++ one would build a map for every product.
  const std::array<dnnl_exec_arg_t, 4> arguments{
      {{DNNL_ARG_SRC, primitive.a.get()},
       {DNNL_ARG_WEIGHTS, primitive.b.get()},
       {DNNL_ARG_DST, primitive.c.get()},
       {DNNL_ARG_SCRATCHPAD, primitive.scratchpad.get()}}};
  dnnl::error::wrap_c_api(
      dnnl_primitive_execute(primitive.matmul.get(), cache.stream.get(),
                             primitive.scratchpad_floats > 0 ? 4 : 3, arguments.data()),
      "oneDNN could not run a matrix product");
  if (operands.c.data != product.c.data) copy(operands.c, product.c);
}

std::string ProductCache::implementation(const Product& product) {
  const SingleOpenMpThread single;
  return primitives().find(product).implementation;
}

std::string onednn_version() {
  const dnnl_version_t* version = dnnl_version();
  return fmt::format("{}.{}.{}", version->major, version->minor, version->patch);
}

}  // namespace lacuna
