#include <lacuna/core/error.h>
#include <lacuna/core/json.h>
#include <lacuna/core/text.h>
#include <lacuna/train/distributed/agreement.h>

#include <fmt/core.h>

#include <functional>

namespace lacuna {

void BroadcastArchive::value(const std::string& name, Value& value) {
  const std::string own = is_loading() ? "" : to_json(value);
  const std::vector<char> text = ranks_->all_gather(std::vector(own.begin(), own.end())).front();
  if (is_loading()) value = parse_json(std::string(text.begin(), text.end()), name);
}

std::optional<int> first_to_differ(std::string_view bytes, Collective& ranks) {
  const std::vector<std::size_t> hashes =
      ranks.all_gather_one(std::hash<std::string_view>()(bytes));
  for (int r = 1; r < ranks.size(); ++r) {
    if (hashes[r] != hashes[0]) return r;
  }
  return std::nullopt;
}

void require_same_weights(std::span<Parameter* const> parameters, Collective& ranks) {
  for (const Parameter* parameter : parameters) {
    const ConstMatrixView values = parameter->values();
    const std::string_view bytes(reinterpret_cast<const char*>(values.data),
                                 values.size() * sizeof(float));
    if (const std::optional<int> rank = first_to_differ(bytes, ranks)) {
      throw Error(
          fmt::format("ranks 0 and {} no longer hold the same weights in {}; run the same build, "
                      "with the same system libraries, on every machine",
                      *rank, quote(parameter->name())));
    }
  }
}

}  // namespace lacuna
