#include <lacuna/heads/binary.h>
#include <lacuna/heads/builtin.h>
#include <lacuna/heads/multiclass.h>
#include <lacuna/heads/regression.h>

namespace lacuna {

void add_builtin_heads(Catalog& catalog) {
  catalog.heads.add<BinaryHead>("binary", "yes or no");
  catalog.heads.add<MulticlassHead>("multiclass", "one of several classes");
  catalog.heads.add<RegressionHead>("regression", "a real number");
}

}  // namespace lacuna
