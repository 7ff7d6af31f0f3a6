#include <lacuna/compute/math.h>
#include <lacuna/graph/observed_labels.h>
#include <lacuna/optim/balancers/uncertainty.h>

namespace lacuna {
namespace {

// exp(-s) loss + s at each label, with the s of its task.
class WeighByUncertainty final : public Op {
 public:
  // The order of the inputs.
  static constexpr int kLosses = 0;
  static constexpr int kLabels = 1;
  static constexpr int kLogVariances = 2;

  std::string describe() const override { return "uncertainty"; }
  Grain grain(int input, Grain) const override { return {.by_row = input == kLogVariances}; }

  void route(const RouteContext& context) override {
    context.presence(kLosses).add_all();
    Presence& log_variances = context.presence(kLogVariances);
    log_variances.add_reason(Reason::no_label);
    for (const Id task : context.labels(kLabels).by_task.columns()) log_variances.add_row(task);
  }

  void forward(const ForwardContext& context) override {
    const ColumnIndex& labels = context.labels(kLabels).by_task;
    const float* log_variances = context.input(kLogVariances).data;
    const float* losses = context.input(kLosses).data;
    float* terms = context.output().data;
    for (Index k = 0; k < labels.column_count(); ++k) {
      const float s = log_variances[labels.columns()[k]];
      const float precision = simd::exp(-s);
      for (Index i = labels.start(k); i < labels.start(k + 1); ++i) {
        terms[i] = precision * losses[i] + s;
      }
    }
  }

  void backward(const BackwardContext& context) override {
    const ColumnIndex& labels = context.labels(kLabels).by_task;
    const float* log_variances = context.input(kLogVariances).data;
    const float* losses = context.input(kLosses).data;
    const float* from_above = context.output_gradient().data;
    float* to_losses = context.wants(kLosses) ? context.zeroed_gradient(kLosses).data : nullptr;
    slopes_.present.assign(labels.columns().begin(), labels.columns().end());
    slopes_.values.resize(labels.column_count(), 1);
    for (Index k = 0; k < labels.column_count(); ++k) {
      const float precision = simd::exp(-log_variances[labels.columns()[k]]);
      float slope = 0;
      for (Index i = labels.start(k); i < labels.start(k + 1); ++i) {
        if (to_losses) to_losses[i] += from_above[i] * precision;
        slope += from_above[i] * (1 - precision * losses[i]);
      }
      slopes_.values(k, 0) = slope;
    }
    if (context.wants(kLogVariances)) context.give_rows(kLogVariances, slopes_);
  }

 private:
  StoredRows slopes_;
};

}  // namespace

Node UncertaintyBalancer::balance(const ModelHead& head) {
  if (head.spec.loss->can_be_negative()) return head.losses;
  Graph& graph = head.losses.graph();
  const std::string name = "balancer." + head.spec.name + ".log_variance";
  Node log_variances = graph.find_parameter(name);  // a model that was trained before has them
  if (!log_variances) log_variances = graph.parameter(name, Matrix(std::ssize(head.tasks), 1));
  log_variances.parameter().weight_decay = 0;
  log_variances.parameter().lr_scale = lr_scale_;
  return graph.add(WeighByUncertainty(), {head.losses, head.labels, log_variances},
                   head.losses.shape());
}

}  // namespace lacuna
