#include <lacuna/graph/ops/elementwise.h>
#include <lacuna/graph/ops/formula.h>

#include <functional>
#include <limits>

namespace lacuna {

Node add(Node a, Node b) {
  const auto one = [](float, float) { return 1.0F; };
  return formula("add", a, b, std::plus<>(), one, one, "Add");
}

Node subtract(Node a, Node b) {
  return formula(
      "subtract", a, b, std::minus<>(), [](float, float) { return 1.0F; },
      [](float, float) { return -1.0F; }, "Sub");
}

Node multiply(Node a, Node b) {
  return formula(
      "multiply", a, b, std::multiplies<>(), [](float, float v) { return v; },
      [](float u, float) { return u; }, "Mul");
}

Node divide(Node a, Node b) {
  return formula(
      "divide", a, b, std::divides<>(), [](float, float v) { return 1 / v; },
      [](float u, float v) { return -u / v / v; }, "Div");
}

Node square(Node x) {
  return formula(
      "square", x, [](float v) { return v * v; }, [](float v) { return 2 * v; });
}

Node exp(Node x) {
  const auto value = [](float v) { return simd::exp(v); };
  return formula("exp", x, value, value);
}

Node log(Node x) {
  const auto value = [](float v) {
    using Limits = std::numeric_limits<float>;
    const float inside = simd::log(v);
    const float outside = v == 0 ? -Limits::infinity() : Limits::quiet_NaN();
    return v > 0 ? inside : outside;
  };
  return formula("log", x, value, [](float v) { return 1 / v; });
}

Node scalar(Node beside, double value) {
  return beside.graph().constant(Matrix{{static_cast<float>(value)}});
}

}  // namespace lacuna
