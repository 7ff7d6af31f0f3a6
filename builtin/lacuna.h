#pragma once

// The library in one header, <lacuna/lacuna.h>. Eigen is slow to compile, so the conversions to and
// from it are apart, in <lacuna/data/eigen.h>.
#include <lacuna/builtin/catalog.h>
#include <lacuna/builtin/shortcuts.h>
#include <lacuna/core/yaml.h>
#include <lacuna/data/batcher.h>
#include <lacuna/data/sources.h>
#include <lacuna/experiment/run.h>
#include <lacuna/graph/dot.h>
#include <lacuna/graph/flat_gradient.h>
#include <lacuna/graph/gradient_sum.h>
#include <lacuna/graph/ops.h>
#include <lacuna/graph/pass.h>
#include <lacuna/graph/snapshot.h>
#include <lacuna/model/onnx/export.h>
#include <lacuna/model/onnx/head.h>
#include <lacuna/model/predictor.h>
#include <lacuna/report/html_report.h>
#include <lacuna/report/tensorboard.h>
#include <lacuna/train/history.h>
#include <lacuna/train/optimizer.h>
#include <lacuna/train/trainer.h>
