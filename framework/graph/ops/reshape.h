#pragma once

#include <lacuna/graph/graph.h>

namespace lacuna {

/// The same values in row-major order, in rows of `cols`. The rows of a batch stay apart: this
/// turns [batch, T x F] into [batch x T, F] and back.
///
/// Absence passes through cell by cell. `Pass::gradient` of a reshape that no loss reads is the
/// gradient of `x`, reshaped.
Node reshape(Node x, Index cols);

/// The same for a node whose rows do not follow the batch, with both sides stated.
Node reshape(Node x, Index rows, Index cols);

/// Rows for columns, of a node whose rows do not follow the batch. `matmul` can read either side
/// transposed without this copy. Absence passes through cell by cell.
Node transpose(Node x);

}  // namespace lacuna
