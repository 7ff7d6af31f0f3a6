#pragma once

#include <lacuna/experiment/catalog.h>

namespace lacuna {

void add_builtin_optimizers(Catalog& catalog);

}  // namespace lacuna
