#include <lacuna/graph/observed_labels.h>

#include <algorithm>

namespace lacuna {

void ObservedLabels::assign(const Labels& labels) {
  const auto gather = [&](const auto& source, auto fallback, auto& target) {
    target.resize(size());
    if (source.empty()) {
      std::ranges::fill(target, fallback);
    } else {
      std::ranges::transform(by_task.entries(), target.begin(), [&](Id at) { return source[at]; });
    }
  };
  if (labels.weights.empty()) {
    by_task.build(labels.cells, [](Index, Index) { return true; });
  } else {
    by_task.build(labels.cells, [&](Index, Index entry) { return labels.weights[entry] != 0; });
  }
  gather(labels.cells.values, 0.0F, values);
  gather(labels.censors, Censor::exact, censors);
  gather(labels.weights, 1.0F, scales);
}

void ObservedLabels::normalize(const LabelCounts& counts, Index head) {
  const std::span<const Id> tasks = by_task.columns();
  for (Index k = 0; k < std::ssize(tasks); ++k) {
    const float share = 1 / static_cast<float>(counts.divisor(head, tasks[k]));
    for (float& scale : std::span(scales).subspan(by_task.start(k), by_task.count(k))) {
      scale *= share;
    }
  }
}

}  // namespace lacuna
