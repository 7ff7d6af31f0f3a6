#pragma once

#include <lacuna/graph/graph.h>

namespace lacuna {

/// Rows of `table`, as an embedding looks them up. `indices` is an input or a constant; each of its
/// rows gives the rows that it names, side by side. An index of NaN gives zeros, and any other that
/// is not a row of the table is an InputError.
///
/// Absence starts here: a row of the table that no present output names has "no feature".
Node gather(Node table, Node indices);

}  // namespace lacuna
