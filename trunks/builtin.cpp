#include <lacuna/trunks/builtin.h>
#include <lacuna/trunks/mlp.h>
#include <lacuna/trunks/mmoe.h>
#include <lacuna/trunks/ple.h>
#include <lacuna/trunks/sequence.h>

namespace lacuna {

void add_builtin_trunks(Catalog& catalog) {
  catalog.trunks.add<MlpTrunk>("mlp", "dense layers, shared by all heads");
  catalog.trunks.add<MmoeTrunk>("mmoe", "shared experts, and a gate for each head");
  catalog.trunks.add<PleTrunk>("ple", "levels of shared and private experts, with gates");
  catalog.trunks.add<SequenceTrunk>("sequence", "a projection of each step, then an LSTM");
}

}  // namespace lacuna
