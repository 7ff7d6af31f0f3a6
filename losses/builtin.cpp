#include <lacuna/losses/binary_cross_entropy.h>
#include <lacuna/losses/builtin.h>
#include <lacuna/losses/focal.h>
#include <lacuna/losses/gaussian.h>
#include <lacuna/losses/huber.h>
#include <lacuna/losses/mae.h>
#include <lacuna/losses/mse.h>
#include <lacuna/losses/ordinal.h>
#include <lacuna/losses/pinball.h>
#include <lacuna/losses/poisson.h>
#include <lacuna/losses/softmax_cross_entropy.h>

namespace lacuna {

void add_builtin_losses(Catalog& catalog) {
  Registry<Loss>& losses = catalog.losses;
  losses.add<BinaryCrossEntropy>("binary_cross_entropy", "cross-entropy on a logit");
  losses.add<Focal>("focal", "cross-entropy on a logit that discounts easy labels");
  losses.add<SoftmaxCrossEntropy>("softmax_cross_entropy", "cross-entropy over classes");
  losses.add<OrdinalCrossEntropy>("ordinal", "cross-entropy over ordered classes");
  losses.add<Mse>("mse", "squared error");
  losses.add<Mae>("mae", "absolute error");
  losses.add<Huber>("huber", "squared error near the label, absolute error far from it");
  losses.add<Poisson>("poisson", "likelihood of a count");
  losses.add<GaussianNll>("gaussian", "likelihood of a normal distribution");
  losses.add<Pinball>("pinball", "error of quantiles");

  losses.add_aliases("binary_cross_entropy", {"bce", "bce_with_logits"});
  losses.add_aliases("softmax_cross_entropy", {"cross_entropy", "ce", "softmax"});
  losses.add_aliases("mse", {"l2"});
  losses.add_aliases("mae", {"l1"});
  losses.add_aliases("poisson", {"poisson_nll"});
  losses.add_aliases("gaussian", {"gaussian_nll"});
  losses.add_aliases("pinball", {"quantile"});
}

}  // namespace lacuna
