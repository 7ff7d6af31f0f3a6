#pragma once

#include <lacuna/train/balancer.h>

#include <memory>
#include <string>
#include <vector>

namespace lacuna {

/// Dynamic weight averaging (Liu et al., 2019): a task whose loss falls slowly gains weight.
///
/// After each epoch, r is a task's mean loss over that of the last epoch in which it had labels.
/// The K tasks that have an r get the weights K softmax(r / temperature). The rest keep theirs.
class DwaBalancer final : public TaskBalancer {
 public:
  explicit DwaBalancer(Options& options)
      : temperature_(options.number("temperature", 2, "higher keeps the weights closer to 1",
                                    Range::positive())) {}

  Node balance(const ModelHead& head) override;
  void end_epoch(std::span<const HeadTally> tallies) override;
  void archive(Archive& archive) override;

  /// The weight of each of a head's tasks.
  std::span<const float> weights(Index head) const { return *heads_.at(head).weights; }

 private:
  struct HeadState {
    std::string name;
    std::shared_ptr<std::vector<float>> weights;  // the graph reads them, and may outlive this
    std::vector<double> last_losses;              // 0 until the task has had a label
  };

  double temperature_;
  std::vector<HeadState> heads_;
};

}  // namespace lacuna
