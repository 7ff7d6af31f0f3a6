#include <lacuna/compute/kernels.h>
#include <lacuna/train/clipping.h>

#include <fmt/core.h>

#include <cmath>

namespace lacuna {
namespace {

// For values whose squares overflow float32.
double squares_in_double(const float* values, Index size) {
  double sum = 0;
  for (Index i = 0; i < size; ++i) sum += static_cast<double>(values[i]) * values[i];
  return sum;
}

double sum_of_squares(const Gradient& gradient, const Pieces::Piece& piece, Worker& worker) {
  const Kernels& kernels = worker.kernels();
  if (gradient.is_dense()) {
    const float* values = gradient.dense_values().data + piece.begin;
    const float sum = kernels.dot(values, values, piece.end - piece.begin);
    return std::isfinite(sum) ? sum : squares_in_double(values, piece.end - piece.begin);
  }
  const GradientRows& rows = gradient.row_values();
  const Index width = gradient.layout().width();
  float* scratch = worker.scratch(0, 1, width).data;
  double total = 0;
  for (Index k = piece.begin; k < piece.end; ++k) {
    const float sum = rows.squared_norm(k, width, scratch, kernels);
    total += std::isfinite(sum) ? sum : squares_in_double(rows.row(k, scratch, kernels), width);
  }
  return total;
}

}  // namespace

std::optional<double> GlobalNorm::measure(std::span<const Gradient> gradients, Executor& executor) {
  pieces_.clear();
  for (Index i = 0; i < std::ssize(gradients); ++i) {
    const Gradient& gradient = gradients[i];
    if (gradient.is_dense()) pieces_.add(i, gradient.layout().size(), 1);
    if (gradient.is_rows()) {
      pieces_.add(i, std::ssize(gradient.row_values().units()), gradient.layout().width());
    }
  }
  norms_.assign(gradients.size(), 0);
  const std::vector<Pieces::Piece>& pieces = pieces_.all();
  if (pieces.empty()) return std::nullopt;
  squares_.resize(pieces.size());
  pieces_.run(executor, [&](Index i, Worker& worker) {
    squares_[i] = sum_of_squares(gradients[pieces[i].tensor], pieces[i], worker);
  });
  for (std::size_t i = 0; i < pieces.size(); ++i) norms_[pieces[i].tensor] += squares_[i];
  double total = 0;
  for (std::size_t i = 0; i < gradients.size(); ++i) {
    norms_[i] = std::sqrt(norms_[i]) * std::abs(gradients[i].scale());
    total += norms_[i] * norms_[i];
  }
  return std::sqrt(total);
}

void clip_to_norm(std::span<Gradient> gradients, double norm, double limit) {
  if (!(limit > 0))
    throw InputError(fmt::format("the norm's limit must be above 0, not {}", limit));
  if (norm <= limit || !std::isfinite(norm)) return;
  for (Gradient& gradient : gradients) {
    if (gradient) gradient.scale_by(static_cast<float>(limit / norm));
  }
}

std::optional<double> clip_by_global_norm(std::span<Gradient> gradients, double limit,
                                          Executor& executor) {
  const std::optional<double> norm = GlobalNorm().measure(gradients, executor);
  clip_to_norm(gradients, norm.value_or(0), limit);
  return norm;
}

}  // namespace lacuna
