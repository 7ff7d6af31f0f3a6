#pragma once

#include <lacuna/compute/executor.h>
#include <lacuna/core/random.h>
#include <lacuna/core/sparse_matrix.h>
#include <lacuna/graph/gradient.h>
#include <lacuna/graph/presence.h>

#include <span>
#include <string>

namespace lacuna {

struct ObservedLabels;
struct PassState;

/// Along which axes a node's presence can ever differ. It decides the units of a parameter.
struct Grain {
  bool by_row = false;
  bool by_col = false;
};

/// What an op can read about its inputs at any stage.
class OpContext {
 public:
  OpContext(PassState& state, int node) : state_(&state), node_(node) {}

  int input_count() const;
  /// A dense input's value. During `route`, only constants and fed inputs have one.
  ConstMatrixView input(int i) const;
  bool is_sparse(int i) const;
  const SparseMatrix& sparse(int i) const;
  const ObservedLabels& labels(int i) const;
  /// The real steps in each row of a fed sequence, or empty if all are real.
  std::span<const Id> lengths(int i) const;

  /// Whether input i depends on anything that is being trained.
  bool is_trainable(int i) const;
  bool training() const;
  /// This node's random numbers for one row of the batch. They depend on the step and on the row's
  /// place in the whole batch, and not on how that batch was cut up.
  Random random(Index batch_row) const;
  /// This node's random numbers for the step, for values that belong to no row of the batch.
  Random shared_random() const;
  Index batch_rows() const;
  Executor& executor() const;

 protected:
  PassState& state() const { return *state_; }
  int node() const { return node_; }

 private:
  PassState* state_;
  int node_;
};

class RouteContext : public OpContext {
 public:
  using OpContext::OpContext;
  /// The output's present cells. There is at least one.
  const Presence& output() const;
  /// Input i's presence, to be added to. It already carries the output's reason.
  Presence& presence(int i) const;
  /// Declares that in this batch no present output cell depends on input i, which then need not be
  /// computed. `forward` must ask `is_skipped`: the offer is declined when other cells are read.
  void skip(int i) const;
};

class ForwardContext : public OpContext {
 public:
  using OpContext::OpContext;
  /// To be filled; its contents are unspecified.
  MatrixView output() const;
  /// Whether input i has no value, because `route` skipped it.
  bool is_skipped(int i) const;
  /// Whether this is training, and a present loss depends on that row of the output.
  bool is_present(Index row) const;
};

/// Where an op puts an input's gradient. Another op may have been there first.
struct GradientTarget {
  MatrixView values;
  bool accumulate;  ///< Add to `values` if true; otherwise overwrite all of them.
};

class BackwardContext : public OpContext {
 public:
  using OpContext::OpContext;
  ConstMatrixView output() const;
  /// The gradient of the output. Its absent cells hold zero.
  ConstMatrixView output_gradient() const;
  const Presence& output_presence() const;

  /// Whether input i takes a gradient in this batch. Give one only if it does.
  bool wants(int i) const;
  GradientTarget gradient(int i) const;
  /// Like `gradient`, for an op that always adds: the first to ask finds zeros.
  MatrixView zeroed_gradient(int i) const;
  /// Gives just the rows of input i that `route` made present. For a parameter they are not copied,
  /// and must stay valid until the op runs again.
  void give_rows(int i, const GradientRows& rows) const;
};

/// An operation in a Graph. Each Pass works on its own copy, so an op may keep buffers as members
/// from one stage to the next.
class Op {
 public:
  virtual ~Op() = default;

  /// A short description for pictures and messages, such as "matmul".
  virtual std::string describe() const = 0;

  /// States how absence passes through: marks the input cells on which the present output cells
  /// depend. It runs before `forward`, and not at all if the output is absent. By default every
  /// input is wholly present.
  virtual void route(const RouteContext& context);

  /// The axes along which `route` may split input i, given those of the output.
  virtual Grain grain(int /*input*/, Grain /*output*/) const { return {}; }

  /// False for an input that no gradient reaches, such as a mask.
  virtual bool is_differentiable(int /*input*/) const { return true; }

  /// True of a sigmoid or a softmax, so that a loss which takes logits can refuse them.
  virtual bool gives_probabilities() const { return false; }

  /// True if the output holds the values of the differentiable inputs, only moved or left out.
  virtual bool moves_values() const { return false; }

  /// True if the output is the one input in another shape. A Pass then knows the output's gradient
  /// even where no loss reads it.
  virtual bool is_reshape() const { return false; }

  virtual void forward(const ForwardContext& context) = 0;

  /// Runs only if the output's gradient is present. It may run more than once after one `forward`.
  virtual void backward(const BackwardContext& context) = 0;
};

}  // namespace lacuna
