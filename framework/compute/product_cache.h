#pragma once

#include <lacuna/compute/executor.h>

#include <memory>
#include <string>

namespace lacuna {

/// Throws InputError, with the three shapes, unless they fit.
void check_shapes(const Product& product);

/// Runs products on oneDNN's matmul primitive, on the calling thread. It keeps a primitive for each
/// shape, because oneDNN's fastest kernels need their dimensions when they are generated.
class ProductCache {
 public:
  ProductCache();
  ~ProductCache();

  void run(const Product& product);

  /// oneDNN's name for the kernel that `run` uses for this product.
  std::string implementation(const Product& product);

 private:
  struct Primitives;
  Primitives& primitives();

  std::unique_ptr<Primitives> primitives_;
};

/// The version of oneDNN that is loaded, such as "2.6.3".
std::string onednn_version();

}  // namespace lacuna
