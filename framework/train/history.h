#pragma once

#include <lacuna/train/observer.h>

#include <fstream>
#include <string>

namespace lacuna {

/// Keeps a record of each epoch, and optionally writes each as a line of JSON. The records hold no
/// times, so a resumed run has the same history as an unbroken one.
class History final : public Observer {
 public:
  explicit History(std::string path = "") : path_(std::move(path)) {}

  /// A list of `{epoch, step, lr, objective, train: {loss, heads}, valid: {loss, error, heads},
  /// best}`.
  const Value& epochs() const { return epochs_; }

  void on_start(Trainer& trainer) override;
  void on_epoch(Trainer& trainer, const EpochReport& report) override;
  void archive(Archive& archive) override;

 private:
  std::string path_;
  std::ofstream file_;
  Value epochs_ = Value::list();
};

}  // namespace lacuna
