#include <lacuna/losses/binary_cross_entropy.h>
#include <lacuna/losses/builtin.h>
#include <lacuna/losses/mse.h>
#include <lacuna/losses/softmax_cross_entropy.h>

namespace lacuna {

void add_builtin_losses(Catalog& catalog) {
  catalog.losses.add<BinaryCrossEntropy>("binary_cross_entropy", "cross-entropy on a logit");
  catalog.losses.add<SoftmaxCrossEntropy>("softmax_cross_entropy", "cross-entropy over classes");
  catalog.losses.add<Mse>("mse", "squared error");
}

}  // namespace lacuna
