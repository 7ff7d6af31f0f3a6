#include <lacuna/heads/binary.h>
#include <lacuna/heads/builtin.h>
#include <lacuna/heads/count.h>
#include <lacuna/heads/gaussian.h>
#include <lacuna/heads/multiclass.h>
#include <lacuna/heads/ordinal.h>
#include <lacuna/heads/quantile.h>
#include <lacuna/heads/regression.h>

namespace lacuna {

void add_builtin_heads(Catalog& catalog) {
  catalog.heads.add<BinaryHead>("binary", "yes or no");
  catalog.heads.add<MulticlassHead>("multiclass", "one of several classes");
  catalog.heads.add<RegressionHead>("regression", "a real number");
  catalog.heads.add<OrdinalHead>("ordinal", "one of several classes that have an order");
  catalog.heads.add<CountHead>("count", "a number of events");
  catalog.heads.add<GaussianHead>("gaussian", "a real number and its standard deviation");
  catalog.heads.add<QuantileHead>("quantile", "quantiles of a real number");
}

}  // namespace lacuna
