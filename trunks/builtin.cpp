#include <lacuna/trunks/builtin.h>
#include <lacuna/trunks/mlp.h>

namespace lacuna {

void add_builtin_trunks(Catalog& catalog) {
  catalog.trunks.add<MlpTrunk>("mlp", "dense layers, shared by all heads");
}

}  // namespace lacuna
