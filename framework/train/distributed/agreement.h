#pragma once

#include <lacuna/graph/parameter.h>
#include <lacuna/train/archive.h>
#include <lacuna/train/distributed/collective.h>

#include <optional>
#include <string_view>

namespace lacuna {

/// Saves on rank 0 and loads on the others, which gives them rank 0's state. So only that rank
/// needs to see a checkpoint.
class BroadcastArchive final : public Archive {
 public:
  explicit BroadcastArchive(Collective& ranks) : ranks_(&ranks) {}

  bool is_loading() const override { return ranks_->rank() > 0; }
  bool has_value(const std::string&) const override { return true; }
  void array(const std::string&, std::span<float> values) override { broadcast(values); }
  void array(const std::string&, std::span<double> values) override { broadcast(values); }
  void array(const std::string&, std::span<Index> values) override { broadcast(values); }
  void value(const std::string& name, Value& value) override;

 private:
  template <class T>
  void broadcast(std::span<T> values) {
    ranks_->broadcast(std::as_writable_bytes(values));
  }

  Collective* ranks_;
};

/// The lowest rank whose bytes are not those of rank 0, going by a hash.
std::optional<int> first_to_differ(std::string_view bytes, Collective& ranks);

/// Throws Error unless every rank holds the same bits in these parameters.
void require_same_weights(std::span<Parameter* const> parameters, Collective& ranks);

}  // namespace lacuna
