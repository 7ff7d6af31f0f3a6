#include <lacuna/compute/kernels.h>
#include <lacuna/optim/balancers/pcgrad.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lacuna {
namespace {

// The dot product over a piece of `a`: some values if both are dense, or else some of its rows.
double dot_of_piece(const Gradient& a, const Gradient& b, const Pieces::Piece& piece,
                    Worker& worker) {
  const Kernels& kernels = worker.kernels();
  if (a.is_dense()) {
    return kernels.dot(a.dense_values().data + piece.begin, b.dense_values().data + piece.begin,
                       piece.end - piece.begin);
  }
  const UnitLayout layout = a.layout();
  const MatrixView scratch = worker.scratch(0, 2, layout.width());
  const auto unit_of_b = [&](Id unit) -> const float* {
    if (b.is_rows()) {
      const std::span<const Id> units = b.row_values().units();
      const auto found = std::ranges::lower_bound(units, unit);
      if (found == units.end() || *found != unit) return nullptr;
      return b.row_values().row(found - units.begin(), scratch.row(1), kernels);
    }
    const ConstMatrixView values = layout.unit(b.dense_values().data, unit);
    if (layout.contiguous()) return values.data;
    copy(values, {scratch.row(1), values.rows, 1});
    return scratch.row(1);
  };
  double sum = 0;
  for (Index k = piece.begin; k < piece.end; ++k) {
    if (const float* other = unit_of_b(a.row_values().units()[k])) {
      sum += kernels.dot(a.row_values().row(k, scratch.row(0), kernels), other, layout.width());
    }
  }
  return sum;
}

}  // namespace

Node PcGradBalancer::balance(const ModelHead& head) {
  if (head.labels.graph().label_inputs().size() < 2) {
    throw InputError(
        "the balancer pcgrad works between heads, and this model has one; split its tasks among "
        "several heads, or use uncertainty or dwa, which work between tasks");
  }
  return head.losses;
}

void PcGradBalancer::combine(std::span<const std::vector<GradientSum>> by_head,
                             std::span<GradientSum> total, Random random, Executor& executor) {
  find_shared(by_head);
  factors_.assign(by_head.size(), 1);
  if (present_.size() > 1) {
    measure_dots(by_head, executor);
    project(random);
  }
  for (std::size_t p = 0; p < total.size(); ++p) {
    for (std::size_t h = 0; h < by_head.size(); ++h) {
      total[p].add(by_head[h][p].gradient(), executor,
                   shared_[p] ? static_cast<float>(factors_[h]) : 1);
    }
  }
}

// A parameter is shared if several heads can train it, whether or not they do in this batch.
void PcGradBalancer::find_shared(std::span<const std::vector<GradientSum>> by_head) {
  shared_.resize(by_head.front().size());
  for (std::size_t p = 0; p < shared_.size(); ++p) {
    shared_[p] = std::ranges::count_if(by_head, [p](const std::vector<GradientSum>& sums) {
                   const Gradient gradient = sums[p].gradient();
                   return gradient || depends_on_batch(gradient.reason());
                 }) > 1;
  }
  present_.clear();
  for (Index h = 0; h < std::ssize(by_head); ++h) {
    bool present = false;
    for (std::size_t p = 0; p < shared_.size(); ++p) {
      present |= shared_[p] && by_head[h][p].gradient();
    }
    if (present) present_.push_back(h);
  }
}

void PcGradBalancer::measure_dots(std::span<const std::vector<GradientSum>> by_head,
                                  Executor& executor) {
  const Index heads = std::ssize(present_);
  pairs_.clear();
  pieces_.clear();
  const auto add_pair = [&](Gradient a, Gradient b, Index cell) {
    if (!a || !b) return;
    if (a.is_dense()) std::swap(a, b);
    if (a.is_dense()) {
      pieces_.add(std::ssize(pairs_), a.layout().size(), 1);
    } else {
      pieces_.add(std::ssize(pairs_), std::ssize(a.row_values().units()), a.layout().width());
    }
    pairs_.push_back({a, b, cell});
  };
  for (std::size_t p = 0; p < shared_.size(); ++p) {
    for (Index a = 0; shared_[p] && a < heads; ++a) {
      for (Index b = 0; b <= a; ++b) {
        add_pair(by_head[present_[a]][p].gradient(), by_head[present_[b]][p].gradient(),
                 a * heads + b);
      }
    }
  }
  const std::vector<Pieces::Piece>& pieces = pieces_.all();
  piece_dots_.resize(pieces.size());
  pieces_.run(executor, [&](Index i, Worker& worker) {
    const Pair& pair = pairs_[pieces[i].tensor];
    piece_dots_[i] = dot_of_piece(pair.first, pair.second, pieces[i], worker);
  });
  dots_.assign(heads * heads, 0);
  for (std::size_t i = 0; i < pieces.size(); ++i) {
    dots_[pairs_[pieces[i].tensor].cell] += piece_dots_[i];
  }
}

double PcGradBalancer::dot(Index a, Index b) const {
  return dots_[std::max(a, b) * std::ssize(present_) + std::min(a, b)];
}

void PcGradBalancer::project(Random random) {
  const Index heads = std::ssize(present_);
  order_.resize(heads);
  for (Index own = 0; own < heads; ++own) {
    // The head's gradient so far, as a factor on each of the original ones.
    projected_.assign(heads, 0);
    projected_[own] = 1;
    std::iota(order_.begin(), order_.end(), 0);
    random.fork(own).shuffle(std::span(order_));
    for (const Index other : order_) {
      double overlap = 0;
      for (Index k = 0; k < heads; ++k) overlap += projected_[k] * dot(k, other);
      const double excess = overlap / dot(other, other);
      // A gradient that is not finite passes through, for the optimizer to name its parameter.
      if (other == own || !std::isfinite(excess) || excess >= 0) continue;
      projected_[other] -= excess;
      factors_[present_[other]] -= excess;
    }
  }
}

}  // namespace lacuna
