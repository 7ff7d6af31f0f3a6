#include <lacuna/core/error.h>
#include <lacuna/train/sampling.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace lacuna {

std::vector<double> RareTaskSampling::weights(const Dataset& dataset,
                                              std::span<const Index> rows) const {
  if (!(power >= 0 && limit >= 1))
    throw InputError("sampling needs a power of at least 0, and a limit of at least 1");
  std::vector<double> fewest(rows.size(), std::numeric_limits<double>::infinity());
  double most = 0;
  for (const Labels& labels : dataset.labels) {
    const auto for_each_label = [&](const auto& visit) {
      for (std::size_t at = 0; at < rows.size(); ++at) {
        const SparseMatrix& cells = labels.cells;
        for (Index entry = cells.starts[rows[at]]; entry < cells.starts[rows[at] + 1]; ++entry) {
          if (labels.weight(entry) != 0) visit(at, cells.columns[entry]);
        }
      }
    };
    std::vector<double> counts(labels.tasks());
    for_each_label([&](std::size_t, Id task) { most = std::max(most, ++counts[task]); });
    for_each_label(
        [&](std::size_t at, Id task) { fewest[at] = std::min(fewest[at], counts[task]); });
  }
  std::vector<double> result(rows.size());
  std::ranges::transform(fewest, result.begin(), [&](double count) {
    return std::min(std::pow(most / count, power), limit);
  });
  return result;
}

std::vector<Index> sample_rows(std::span<const Index> rows, std::span<const double> weights,
                               Random random) {
  // Systematic sampling, over a shuffled order so that no two rows always come together.
  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  random.fork("order").shuffle(std::span(order));
  const double stride =
      std::accumulate(weights.begin(), weights.end(), 0.0) / static_cast<double>(rows.size());
  const double offset = random.uniform(0);
  std::vector<std::size_t> places;
  std::size_t next = 0;
  for (double covered = 0; places.size() < rows.size();) {
    const double point = (static_cast<double>(places.size()) + offset) * stride;
    while (covered <= point && next < order.size()) covered += weights[order[next++]];
    places.push_back(order[next - 1]);
  }
  std::ranges::sort(places);
  std::vector<Index> drawn(rows.size());
  std::ranges::transform(places, drawn.begin(), [&](std::size_t at) { return rows[at]; });
  return drawn;
}

}  // namespace lacuna
