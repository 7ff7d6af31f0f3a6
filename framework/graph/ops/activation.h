#pragma once

#include <lacuna/core/options.h>
#include <lacuna/graph/graph.h>

#include <string_view>

namespace lacuna {

enum class Activation { relu, gelu, silu, tanh, sigmoid, identity };

std::string_view name_of(Activation activation);

/// Reads the key `activation`, by default ReLU.
Activation read_activation(Options& options, std::string_view help);

/// An activation, then dropout. Layers apply it to each row while the row is still in cache.
struct Nonlinearity {
  Activation activation = Activation::identity;
  float dropout = 0;  ///< The share of values that are zeroed in training.

  bool is_identity() const { return activation == Activation::identity && dropout == 0; }
  /// Whether `backward` needs the slopes that `forward` can store.
  bool needs_slopes() const { return activation != Activation::relu && !is_identity(); }
  std::string describe() const;

  /// One row's stretch of values, from `first_col` on.
  struct Row {
    const float* input;
    const float* bias;  ///< Added first, unless null.
    float* output;      ///< May be `input`.
    float* slopes;      ///< Written in training if `needs_slopes`.
    Index size;
    Index first_col = 0;
  };

  /// `draws` is null outside training.
  void forward(Isa isa, const Row& row, const Random* draws) const;

  /// result = the gradient before the activation, given the one after dropout.
  void backward(Isa isa, const float* output, const float* slopes, const float* gradient,
                float* result, Index size) const;
};

/// Applies an activation and dropout to each value. Absence passes through cell by cell; a dropped
/// value's gradient is present, and zero.
Node activate(Node x, Nonlinearity nonlinearity);

inline Node relu(Node x) { return activate(x, {Activation::relu}); }
inline Node gelu(Node x) { return activate(x, {Activation::gelu}); }
inline Node silu(Node x) { return activate(x, {Activation::silu}); }
inline Node tanh(Node x) { return activate(x, {Activation::tanh}); }
inline Node sigmoid(Node x) { return activate(x, {Activation::sigmoid}); }
inline Node dropout(Node x, float share) { return activate(x, {Activation::identity, share}); }

/// Throws InputError unless `share` is at least 0 and below 1.
void check_dropout(float share);

/// The random numbers for one row of a node of this shape.
Random row_draws(const OpContext& context, const Shape& shape, Index row);

}  // namespace lacuna
