#include <lacuna/core/text.h>
#include <lacuna/graph/observed_labels.h>
#include <lacuna/graph/ops/elementwise.h>
#include <lacuna/graph/ops/observed.h>

#include <algorithm>
#include <functional>

namespace lacuna {
namespace {

class ObservedCells final : public Op {
 public:
  explicit ObservedCells(Index width) : width_(width) {}

  std::string describe() const override { return "observed"; }
  bool moves_values() const override { return true; }
  bool is_differentiable(int input) const override { return input == 0; }
  Grain grain(int, Grain) const override { return {true, true}; }

  void route(const RouteContext& context) override {
    const Presence& output = context.output();
    Presence& x = context.presence(0);
    x.add_reason(Reason::no_label);
    for_each_label(context, [&](Index label, Index row, Index first) {
      if (output.splits_rows()) {
        for (Index k = 0; k < width_; ++k) {
          if (output.has(label, k)) x.add_cell(row, first + k);
        }
      } else if (output.has_row(label)) {
        x.add_run(row, first, width_);
      }
    });
  }

  void forward(const ForwardContext& context) override {
    const ConstMatrixView x = context.input(0);
    const MatrixView y = context.output();
    for_each_label(context, [&](Index label, Index row, Index first) {
      std::copy_n(x.row(row) + first, width_, y.row(label));
    });
  }

  void backward(const BackwardContext& context) override {
    const ConstMatrixView dy = context.output_gradient();
    const MatrixView dx = context.zeroed_gradient(0);
    for_each_label(context, [&](Index label, Index row, Index first) {
      for (Index k = 0; k < width_; ++k) dx(row, first + k) += dy(label, k);
    });
  }

 private:
  // Calls `visit(label, row, first column of its task)`.
  template <class Visit>
  void for_each_label(const OpContext& context, const Visit& visit) const {
    const ColumnIndex& labels = context.labels(1).by_task;
    const std::span<const Id> tasks = labels.columns();
    for (Index k = 0; k < std::ssize(tasks); ++k) {
      for (Index label = labels.start(k); label < labels.start(k + 1); ++label) {
        visit(label, labels.rows()[label], tasks[k] * width_);
      }
    }
  }

  Index width_;
};

// One number for each label: its value, or its factor in the objective.
class LabelColumn final : public Op {
 public:
  enum class Field { values, weights };
  LabelColumn(Field field, std::string labels) : field_(field), labels_(std::move(labels)) {}

  std::string describe() const override {
    return field_ == Field::values ? "label values" : "label weights";
  }
  bool is_differentiable(int) const override { return false; }
  void backward(const BackwardContext&) override {}

  void forward(const ForwardContext& context) override {
    const ObservedLabels& labels = context.labels(0);
    const auto is_censored = [](Censor censor) { return censor != Censor::exact; };
    if (field_ == Field::values && std::ranges::any_of(labels.censors, is_censored)) {
      throw InputError(quote(labels_) + " has censored labels, which this loss would take as " +
                       "exact; use a regression head");
    }
    std::ranges::copy(field_ == Field::values ? labels.values : labels.scales,
                      context.output().data);
  }

 private:
  Field field_;
  std::string labels_;
};

void require_labels(std::string_view op, Node labels) {
  if (labels.kind() != Node::Kind::labels) {
    fail_shapes(op, "the labels must come from Graph::labels", {labels});
  }
}

Node label_column(Node labels, LabelColumn::Field field) {
  return labels.graph().add(LabelColumn(field, labels.name()), {labels},
                            Shape::per_label(labels.id(), 1));
}

}  // namespace

Node observed(Node x, Node labels) {
  require_dense("observed", {x});
  require_labels("observed", labels);
  if (!x.shape().has_rows_of(labels.shape()) || x.cols() % labels.cols() != 0) {
    fail_shapes("observed", "each row of the batch needs as many outputs for every task",
                {x, labels});
  }
  const Index width = x.cols() / labels.cols();
  return x.graph().add(ObservedCells(width), {x, labels}, Shape::per_label(labels.id(), width));
}

Node label_values(Node labels) {
  require_labels("label_values", labels);
  return label_column(labels, LabelColumn::Field::values);
}

Node weigh(Node losses, Node labels) {
  require_labels("weigh", labels);
  if (losses.shape() != Shape::per_label(labels.id(), losses.cols())) {
    fail_shapes("weigh", "the losses must have a row for each of these labels", {losses, labels});
  }
  return multiply(losses, label_column(labels, LabelColumn::Field::weights)).named("weigh");
}

}  // namespace lacuna
