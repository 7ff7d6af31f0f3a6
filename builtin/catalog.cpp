#include <lacuna/builtin/catalog.h>
#include <lacuna/heads/builtin.h>
#include <lacuna/losses/builtin.h>
#include <lacuna/optim/builtin.h>
#include <lacuna/trunks/builtin.h>

namespace lacuna {

Catalog builtin_catalog() {
  Catalog catalog;
  add_builtin_trunks(catalog);
  add_builtin_heads(catalog);
  add_builtin_losses(catalog);
  add_builtin_optimizers(catalog);
  return catalog;
}

}  // namespace lacuna
