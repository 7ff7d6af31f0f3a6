#include <lacuna/train/update_rule.h>

namespace lacuna {

UpdateRule::UpdateRule(Options& options, double default_lr, double default_weight_decay)
    : lr_(options.number("lr", default_lr, "learning rate", Range::at_least(0))),
      weight_decay_(options.number("weight_decay", default_weight_decay,
                                   "shrinks the weights of present units", Range::at_least(0))) {}

std::array<double, 2> UpdateRule::read_betas(Options& options, double first, double second) {
  const std::vector<double> betas =
      options.numbers("betas", {first, second}, "decay rates of the moments", Range::fraction());
  if (betas.size() != 2) options.fail("betas", "expected two numbers, such as [0.9, 0.999]");
  return {betas[0], betas[1]};
}

float UpdateRule::read_eps(Options& options, double fallback) {
  // Anything smaller is flushed to zero, and a zero gradient would then give 0 / 0.
  constexpr double kSmallest = 1e-37;
  return static_cast<float>(
      options.number("eps", fallback, "keeps the denominator from 0", Range::at_least(kSmallest)));
}

}  // namespace lacuna
