#pragma once

#include <lacuna/graph/ops.h>

#include "graph/reference.h"
#include "support/gradient_check.h"

#include <array>
#include <map>

namespace lacuna::test {

/// A random graph with random masks, built both as a Graph and as a program of reference ops.
class RandomGraph {
 public:
  using Cells = reference::Cells;
  using Number = reference::Number;

  RandomGraph(std::uint64_t seed, Executor& executor) : pass(graph, executor), random_(seed) {
    batch_ = 1 + draw(4);
    keep(known(Shape::per_row(1 + draw(4))));
    keep(weights({1 + draw(4), 1 + draw(4)}));
    constexpr std::array kGrowths{&RandomGraph::arithmetic, &RandomGraph::product,
                                  &RandomGraph::layer,      &RandomGraph::rearrange,
                                  &RandomGraph::mask,       &RandomGraph::across};
    for (Index steps = 3 + draw(9); steps > 0; --steps) {
      const Node x = draw(2) == 0 ? pool_.back() : any();
      keep((this->*kGrowths.at(draw(kGrowths.size())))(x));
    }
    losses = {mask(pool_.back()), mask(any())};
    graph.minimize(losses);
  }

  /// The sum of `of`, with one weight moved. Stop-gradients keep their values from the last call
  /// that moved none.
  Number objective(const std::vector<Node>& of, Index weight = -1, double shift = 0) {
    moved_ = weight;
    shift_ = shift;
    for (const auto& [id, step] : program_) values_[id] = step();
    Number result;
    for (const Node loss : of) {
      for (const Number& number : value(loss).numbers) result = result + number;
    }
    return result;
  }
  const Cells& value(Node node) const { return values_.at(node.id()); }
  const std::vector<Node>& nodes() const { return pool_; }

  Graph graph;
  Pass pass;
  std::vector<Node> losses;

 private:
  Index draw(Index limit) { return random_.below(limit, draws_++); }
  Node any() { return pool_[draw(std::ssize(pool_))]; }
  void keep(Node node) {
    if (node.shape().rows * node.cols() <= 24) pool_.push_back(node);
  }
  Index rows_of(Shape shape) const { return shape.rows * (shape.is_fixed() ? 1 : batch_); }

  // An op that changes nothing returns its input, whose step stays.
  Node define(Node node, std::function<Cells()> step) {
    program_.emplace(node.id(), std::move(step));
    return node;
  }

  Node known(Shape shape, const Matrix& values) {
    const Node node = shape.is_fixed() ? graph.constant(values) : graph.input("x", shape.cols);
    if (!shape.is_fixed()) pass.feed(node, values);
    return define(node, [values] { return reference::constant(values); });
  }
  Node known(Shape shape, double density = 1) {
    return known(shape, random_values(rows_of(shape), shape.cols, draw(1000), density));
  }

  Node weights(Shape shape) {
    const Index first = std::exchange(weight_count_, weight_count_ + shape.rows * shape.cols);
    const Node node =
        graph.parameter(std::to_string(first), random_values(shape.rows, shape.cols, draw(1000)));
    node.parameter().frozen = draw(10) == 0;
    return define(node, [this, node, first] {
      Cells cells = reference::constant(node.parameter().values());
      for (Index i = 0; i < std::ssize(cells.numbers); ++i) {
        cells.numbers[i].sources.set(first + i, !node.parameter().frozen);
        cells.numbers[i].value += first + i == moved_ ? shift_ : 0;
      }
      return cells;
    });
  }

  // Some node of this shape, often one that is already in use.
  Node partner(Shape shape) {
    for (const Node node : pool_) {
      if (node.shape() == shape && draw(2) == 0) return node;
    }
    if (shape.is_fixed()) return weights(shape);
    return reshaped(projected(known(Shape::per_row(2)), shape.rows * shape.cols), shape.cols);
  }

  Shape repeatable(Shape shape) {
    if (draw(3) == 0) shape = {1, shape.cols};
    return draw(3) == 0 ? shape.with_cols(1) : shape;
  }

  Node projected(Node x, Index cols) {
    const Node w = partner({x.cols(), cols});
    return define(matmul(x, w), [=, this] { return reference::matmul(value(x), value(w)); });
  }
  Node reshaped(Node x, Index cols) {
    return define(reshape(x, cols), [=, this] {
      return Cells{value(x).rows * value(x).cols / cols, cols, value(x).numbers};
    });
  }

  Node arithmetic(Node x);
  Node product(Node x);
  Node layer(Node x);
  Node rearrange(Node x);
  Node mask(Node x);
  Node across(Node x);

  Random random_;
  std::uint64_t draws_ = 0;
  Index batch_ = 1;
  Index weight_count_ = 0;
  Index moved_ = -1;
  double shift_ = 0;
  std::vector<Node> pool_;
  std::map<int, std::function<Cells()>> program_;
  std::map<int, Cells> values_;
};

}  // namespace lacuna::test
