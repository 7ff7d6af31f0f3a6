#pragma once

#include <lacuna/graph/graph.h>

namespace lacuna {

/// Arithmetic cell by cell. Either side may be one row, one column or one value, and is repeated.
///
/// Absence passes through cell by cell. A repeated cell is present if any of its repeats is.
Node add(Node a, Node b);
Node subtract(Node a, Node b);
Node multiply(Node a, Node b);
Node divide(Node a, Node b);

/// Functions of each cell. Absence passes through cell by cell.
Node square(Node x);
Node exp(Node x);
Node log(Node x);

/// A [1, 1] constant in the graph of `beside`.
Node scalar(Node beside, double value);

inline Node operator+(Node a, Node b) { return add(a, b); }
inline Node operator-(Node a, Node b) { return subtract(a, b); }
/// Cell by cell; the matrix product is `matmul`.
inline Node operator*(Node a, Node b) { return multiply(a, b); }
inline Node operator/(Node a, Node b) { return divide(a, b); }

inline Node operator+(Node a, double b) { return a + scalar(a, b); }
inline Node operator-(Node a, double b) { return a - scalar(a, b); }
inline Node operator*(Node a, double b) { return a * scalar(a, b); }
inline Node operator/(Node a, double b) { return a / scalar(a, b); }
inline Node operator+(double a, Node b) { return scalar(b, a) + b; }
inline Node operator-(double a, Node b) { return scalar(b, a) - b; }
inline Node operator*(double a, Node b) { return scalar(b, a) * b; }
inline Node operator/(double a, Node b) { return scalar(b, a) / b; }
inline Node operator-(Node x) { return x * -1; }

}  // namespace lacuna
