#include "graph/random_graph.h"

namespace lacuna::test {

using reference::tabulate;
using reference::total;
using reference::zip;

Node RandomGraph::arithmetic(Node x) {
  const Index kind = draw(6);
  if (kind == 0) {
    return define(tanh(x),
                  [=, this] { return map(value(x), [](double v) { return std::tanh(v); }); });
  }
  if (kind == 1) {
    return define(square(x), [=, this] { return zip(value(x), value(x), std::multiplies()); });
  }
  if (kind == 2) {
    const Node stopped = stop_gradient(x);
    return define(stopped, [=, this] {
      if (moved_ >= 0) return value(stopped);
      return zip(value(x), value(x),
                 [](const Number& a, const Number&) { return Number{a.value}; });
    });
  }
  const Node y = partner(repeatable(x.shape()));
  if (kind == 3) return define(x + y, [=, this] { return zip(value(x), value(y), std::plus()); });
  if (kind == 4) return define(y - x, [=, this] { return zip(value(y), value(x), std::minus()); });
  return define(x * y, [=, this] { return zip(value(x), value(y), std::multiplies()); });
}

Node RandomGraph::product(Node x) {
  const MatmulOptions options{draw(3) == 0, draw(2) == 0};
  const Index cols = 1 + draw(4);
  const Shape depth = options.transpose_a ? x.shape() : Shape{x.cols(), 1};
  const bool flip_b = options.transpose_b && depth.is_fixed();
  const Node y = partner(flip_b ? Shape{cols, depth.rows} : depth.with_cols(cols));
  return define(matmul(x, y, {options.transpose_a, flip_b}), [=, this] {
    return reference::matmul(options.transpose_a ? transpose(value(x)) : value(x),
                             flip_b ? transpose(value(y)) : value(y));
  });
}

Node RandomGraph::layer(Node x) {
  const Index cols = 1 + draw(4);
  const Index features = x.shape() == Shape::per_row(x.cols()) ? draw(5) : 0;
  const Matrix extra = random_values(batch_, features, draw(1000), 0.4);
  std::vector inputs{x};
  if (features > 0) {
    inputs.push_back(graph.sparse_input("sparse", features));
    pass.feed(inputs.back(), Features{nonzeros_of(extra)});
  }
  const Node w = partner({x.cols() + features, cols});
  const Node bias = partner({1, cols});
  return define(linear(inputs, w, bias), [=, this] {
    return tabulate(value(x).rows, cols, [&](Index r, Index c) {
      const Number dense =
          total(x.cols(), [&](Index k) { return value(x)(r, k) * value(w)(k, c); });
      return dense + value(bias)(0, c) + total(features, [&](Index k) {
               return extra(r, k) == 0 ? Number{} : Number{extra(r, k)} * value(w)(x.cols() + k, c);
             });
    });
  });
}

Node RandomGraph::rearrange(Node x) {
  const Index kind = draw(5);
  if (kind == 0) {
    const Node y = partner(x.shape().with_cols(1 + draw(3)));
    return define(concat({x, y}), [=, this] {
      return tabulate(value(x).rows, x.cols() + y.cols(), [&](Index r, Index c) {
        return c < x.cols() ? value(x)(r, c) : value(y)(r, c - x.cols());
      });
    });
  }
  if (kind == 1) {
    const Index first = draw(x.cols());
    const Index count = 1 + draw(x.cols() - first);
    return define(slice(x, first, count), [=, this] {
      return tabulate(value(x).rows, count,
                      [&](Index r, Index c) { return value(x)(r, first + c); });
    });
  }
  if (kind == 2 && x.shape().is_fixed()) {
    return define(transpose(x), [=, this] { return transpose(value(x)); });
  }
  if (kind == 3 && x.shape().is_fixed()) {
    Matrix rows(batch_, 1 + draw(2));
    for (float& row : rows.values()) row = static_cast<float>(draw(x.shape().rows));
    return define(gather(x, known(Shape::per_row(rows.cols()), rows)), [=, this] {
      return tabulate(batch_, rows.cols() * x.cols(), [&](Index r, Index c) {
        return value(x)(static_cast<Index>(rows(r, c / x.cols())), c);
      });
    });
  }
  const Index size = x.shape().rows * x.cols();
  Index cols = 1 + draw(size);
  while (size % cols != 0) --cols;
  return reshaped(x, cols);
}

Node RandomGraph::mask(Node x) {
  if (!x.shape().is_fixed()) x = reshaped(x, x.shape().rows * x.cols());
  const Node keep = known(repeatable(x.shape()), 0.3 * static_cast<double>(draw(4)) + 0.1);
  return define(select(x, keep), [=, this] {
    return zip(value(x), value(keep),
               [](const Number& a, const Number& b) { return b.value != 0 ? a : Number{}; });
  });
}

Node RandomGraph::across(Node x) {
  switch (draw(5)) {
    case 0:
      return define(sum(x, Over::columns), [=, this] { return row_sums(value(x)); });
    case 1:
      return define(mean(x, Over::rows), [=, this] {
        return transpose(row_sums(transpose(value(x)), 1 / static_cast<double>(value(x).rows)));
      });
    case 2:
      return define(softmax(x), [=, this] { return softmax(value(x)); });
    case 3: {
      const Node gain = partner({1, x.cols()});
      const Node bias = partner({1, x.cols()});
      return define(layer_norm(x, gain, bias, 0.1F), [=, this] {
        return zip(zip(normalize(value(x)), value(gain), std::multiplies()), value(bias),
                   std::plus());
      });
    }
    default: {
      const Node gate = partner(x.shape().with_cols(2));
      const Node y = partner(x.shape());
      return define(mixture(gate, {x, y}), [=, this] {
        return tabulate(value(x).rows, x.cols(), [&](Index r, Index c) {
          return value(gate)(r, 0) * value(x)(r, c) + value(gate)(r, 1) * value(y)(r, c);
        });
      });
    }
  }
}

}  // namespace lacuna::test
