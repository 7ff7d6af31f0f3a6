#include <lacuna/graph/observed_labels.h>
#include <lacuna/optim/balancers/dwa.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace lacuna {
namespace {

// Each label's loss times its task's weight.
class WeighByTask final : public Op {
 public:
  explicit WeighByTask(std::shared_ptr<const std::vector<float>> weights)
      : weights_(std::move(weights)) {}

  std::string describe() const override { return "task weights"; }

  void forward(const ForwardContext& context) override {
    fill(context.output(), 0);
    add_weighted(context.labels(1).by_task, context.input(0).data, context.output().data);
  }

  void backward(const BackwardContext& context) override {
    add_weighted(context.labels(1).by_task, context.output_gradient().data,
                 context.zeroed_gradient(0).data);
  }

 private:
  void add_weighted(const ColumnIndex& labels, const float* source, float* target) const {
    for (Index k = 0; k < labels.column_count(); ++k) {
      const float weight = (*weights_)[labels.columns()[k]];
      for (Index i = labels.start(k); i < labels.start(k + 1); ++i) target[i] += weight * source[i];
    }
  }

  std::shared_ptr<const std::vector<float>> weights_;
};

}  // namespace

Node DwaBalancer::balance(const ModelHead& head) {
  std::erase_if(heads_, [&](const HeadState& known) { return known.name == head.spec.name; });
  heads_.push_back({head.spec.name, std::make_shared<std::vector<float>>(head.tasks.size(), 1.0F),
                    std::vector<double>(head.tasks.size())});
  return head.losses.graph().add(WeighByTask(heads_.back().weights), {head.losses, head.labels},
                                 head.losses.shape());
}

void DwaBalancer::end_epoch(std::span<const HeadTally> tallies) {
  struct Pace {
    float* weight;
    double ratio;
  };
  std::vector<Pace> paces;
  for (std::size_t h = 0; h < tallies.size(); ++h) {
    HeadState& head = heads_.at(h);
    for (Index task = 0; task < std::ssize(head.last_losses); ++task) {
      const std::optional<double> loss = tallies[h].loss(task);
      if (!loss) continue;
      // A ratio says nothing about a loss that is not above 0, as a log-likelihood may be.
      const double last = std::exchange(head.last_losses[task], *loss);
      if (last > 0 && *loss > 0) paces.push_back({&(*head.weights)[task], *loss / last});
    }
  }
  if (paces.empty()) return;
  const double highest = std::ranges::max(paces, {}, &Pace::ratio).ratio;
  const auto share = [&](const Pace& pace) {
    return std::exp((pace.ratio - highest) / temperature_);
  };
  double sum = 0;
  for (const Pace& pace : paces) sum += share(pace);
  for (const Pace& pace : paces) {
    *pace.weight = static_cast<float>(static_cast<double>(paces.size()) * share(pace) / sum);
  }
}

void DwaBalancer::archive(Archive& archive) {
  for (HeadState& head : heads_) {
    archive.array("balancer/weights/" + head.name, *head.weights);
    archive.array("balancer/losses/" + head.name, head.last_losses);
  }
}

}  // namespace lacuna
