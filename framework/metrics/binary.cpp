#include <lacuna/core/error.h>
#include <lacuna/metrics/classification.h>
#include <lacuna/metrics/confusion.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace lacuna {
namespace {

using Floats = std::span<const float>;

bool is_positive(float value) { return value > 0.5F; }

/// How many labels of each class score at least some threshold.
struct Tally {
  double positives = 0;
  double negatives = 0;
};

/// An empty tally, then one for each distinct score from the highest down.
std::vector<Tally> tally_thresholds(Floats scores, Floats labels) {
  std::vector<std::pair<float, bool>> ranked(scores.size());
  for (Index i = 0; i < std::ssize(scores); ++i) ranked[i] = {scores[i], is_positive(labels[i])};
  std::ranges::sort(ranked, [](const auto& a, const auto& b) { return a.first > b.first; });
  std::vector<Tally> tallies(1);
  Tally running;
  for (Index i = 0; i < std::ssize(ranked); ++i) {
    ++(ranked[i].second ? running.positives : running.negatives);
    if (i + 1 == std::ssize(ranked) || ranked[i + 1].first != ranked[i].first) {
      tallies.push_back(running);
    }
  }
  return tallies;
}

std::optional<Metric> unrankable(Floats scores, Floats labels) {
  if (auto undefined = unscorable(scores, labels)) return undefined;
  const Index positives = std::count_if(labels.begin(), labels.end(), is_positive);
  if (positives == 0 || positives == std::ssize(labels)) return Metric::undefined("only one class");
  return std::nullopt;
}

Confusion binary_confusion(Floats probabilities, Floats labels) {
  Confusion confusion(2);
  for (Index i = 0; i < std::ssize(labels); ++i) {
    confusion.add(is_positive(probabilities[i]) ? 1 : 0, is_positive(labels[i]) ? 1 : 0);
  }
  return confusion;
}

}  // namespace

Metric roc_auc(Floats probabilities, Floats labels) {
  if (auto undefined = unrankable(probabilities, labels)) return *undefined;
  const std::vector<Tally> tallies = tally_thresholds(probabilities, labels);
  double area = 0;
  for (Index i = 1; i < std::ssize(tallies); ++i) {
    area += (tallies[i].negatives - tallies[i - 1].negatives) *
            (tallies[i].positives + tallies[i - 1].positives) / 2;
  }
  return Metric::of(area / (tallies.back().positives * tallies.back().negatives));
}

Metric average_precision(Floats probabilities, Floats labels) {
  if (auto undefined = unrankable(probabilities, labels)) return *undefined;
  const std::vector<Tally> tallies = tally_thresholds(probabilities, labels);
  double sum = 0;
  for (Index i = 1; i < std::ssize(tallies); ++i) {
    const double precision = tallies[i].positives / (tallies[i].positives + tallies[i].negatives);
    sum += (tallies[i].positives - tallies[i - 1].positives) * precision;
  }
  return Metric::of(sum / tallies.back().positives);
}

Metric log_loss(Floats probabilities, Floats labels) {
  if (auto undefined = unscorable(probabilities, labels)) return *undefined;
  constexpr double kEpsilon = std::numeric_limits<float>::epsilon();
  double sum = 0;
  for (Index i = 0; i < std::ssize(labels); ++i) {
    const double p = std::clamp<double>(probabilities[i], kEpsilon, 1 - kEpsilon);
    sum -= std::log(is_positive(labels[i]) ? p : 1 - p);
  }
  return Metric::of(sum / static_cast<double>(labels.size()));
}

Metric accuracy(Floats probabilities, Floats labels) {
  if (auto undefined = unscorable(probabilities, labels)) return *undefined;
  return binary_confusion(probabilities, labels).accuracy();
}

Metric f1(Floats probabilities, Floats labels) {
  if (auto undefined = unscorable(probabilities, labels)) return *undefined;
  return binary_confusion(probabilities, labels).f1(1);
}

Metric mcc(Floats probabilities, Floats labels) {
  if (auto undefined = unscorable(probabilities, labels)) return *undefined;
  return binary_confusion(probabilities, labels).mcc();
}

Metric calibration_error(Floats probabilities, Floats labels, Index bins) {
  if (auto undefined = unscorable(probabilities, labels)) return *undefined;
  double sum = 0;
  for (const CalibrationPoint& bin : calibration_curve(probabilities, labels, bins)) {
    sum += static_cast<double>(bin.labels) * std::abs(bin.probability - bin.frequency);
  }
  return Metric::of(sum / static_cast<double>(labels.size()));
}

std::vector<RocPoint> roc_curve(Floats probabilities, Floats labels, Index most_points) {
  if (unrankable(probabilities, labels)) return {};
  const std::vector<Tally> tallies = tally_thresholds(probabilities, labels);
  const Index points = std::clamp<Index>(most_points, 2, std::ssize(tallies));
  std::vector<RocPoint> curve(points);
  for (Index i = 0; i < points; ++i) {
    const Tally& tally = tallies[i * (std::ssize(tallies) - 1) / (points - 1)];
    curve[i] = {tally.negatives / tallies.back().negatives,
                tally.positives / tallies.back().positives};
  }
  return curve;
}

std::vector<CalibrationPoint> calibration_curve(Floats probabilities, Floats labels, Index bins) {
  if (bins < 1) throw Error("a calibration curve needs at least one bin");
  if (unscorable(probabilities, labels)) return {};
  std::vector<CalibrationPoint> curve(bins);
  const auto scale = static_cast<double>(bins);
  for (Index i = 0; i < std::ssize(labels); ++i) {
    const double upper_edge = std::clamp(std::ceil(probabilities[i] * scale), 1.0, scale);
    CalibrationPoint& bin = curve[static_cast<Index>(upper_edge) - 1];
    bin.probability += probabilities[i];
    bin.frequency += is_positive(labels[i]) ? 1 : 0;
    ++bin.labels;
  }
  std::erase_if(curve, [](const CalibrationPoint& bin) { return bin.labels == 0; });
  for (CalibrationPoint& bin : curve) {
    bin.probability /= static_cast<double>(bin.labels);
    bin.frequency /= static_cast<double>(bin.labels);
  }
  return curve;
}

}  // namespace lacuna
