#pragma once

// Every op. Each one checks its shapes when it is added to a graph, and its comment says how
// absence passes through it, from the output back to the inputs.
#include <lacuna/graph/ops/activation.h>
#include <lacuna/graph/ops/columns.h>
#include <lacuna/graph/ops/densify.h>
#include <lacuna/graph/ops/elementwise.h>
#include <lacuna/graph/ops/embedding.h>
#include <lacuna/graph/ops/gather.h>
#include <lacuna/graph/ops/layer_norm.h>
#include <lacuna/graph/ops/linear.h>
#include <lacuna/graph/ops/losses.h>
#include <lacuna/graph/ops/lstm.h>
#include <lacuna/graph/ops/masking.h>
#include <lacuna/graph/ops/matmul.h>
#include <lacuna/graph/ops/mixture.h>
#include <lacuna/graph/ops/observed.h>
#include <lacuna/graph/ops/reduce.h>
#include <lacuna/graph/ops/reshape.h>
#include <lacuna/graph/ops/softmax.h>
#include <lacuna/graph/ops/task_outputs.h>
